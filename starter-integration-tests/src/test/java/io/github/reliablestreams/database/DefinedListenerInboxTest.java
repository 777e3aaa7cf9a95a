package io.github.reliablestreams.database;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.ListenerDefinition;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.Database;
import io.github.reliablestreams.fixture.TestStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.annotation.Transactional;

class DefinedListenerInboxTest {

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    @SuppressWarnings("unchecked") // A JDK proxy has only the interface.
    void aTransactionalBeanThatIsAHandlerRecordsItsKeysInTheInbox(boolean classProxy) {
        try (Site site = new Site(Database.H2);
                App app = site.app()
                        .property("spring.aop.proxy-target-class", classProxy)
                        .with(Ledger.class)
                        .start()) {
            TestStream orders = site.orders;
            ListenerDefinition.Handler<Entry> ledger = app.context().getBean(ListenerDefinition.Handler.class);
            app.listeners()
                    .register(ListenerDefinition.of(orders.name(), "billing", Entry.class, ledger)
                            .idempotencyKey("payload.name"));

            app.streams().send(orders.name(), new Entry("a"));
            orders.awaitDrained("billing");
            orders.redis().keys("{" + orders.name() + "}:handled:*").forEach(orders.redis()::del);
            app.streams().send(orders.name(), new Entry("a"));
            orders.awaitDrained("billing");

            assertThat(site.ledger()).containsExactly("a");
            assertThat(site.rowsIn("reliable_streams_inbox")).isOne();
            assertThat(app.deliveries("duplicate")).isOne();
        }
    }

    record Entry(String name) {}

    static class Ledger implements ListenerDefinition.Handler<Entry> {

        private final JdbcTemplate jdbc;

        Ledger(JdbcTemplate jdbc) {
            this.jdbc = jdbc;
        }

        @Override
        @Transactional
        public void handle(Entry entry) {
            jdbc.update("insert into ledger values (?)", entry.name());
        }
    }
}
