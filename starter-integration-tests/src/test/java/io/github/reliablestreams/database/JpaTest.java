package io.github.reliablestreams.database;

import static io.github.reliablestreams.database.Site.transactions;
import static io.github.reliablestreams.fixture.Conditions.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.reliablestreams.StreamListener;
import io.github.reliablestreams.StreamMessage;
import io.github.reliablestreams.StreamTemplate;
import io.github.reliablestreams.database.jpa.Account;
import io.github.reliablestreams.database.jpa.Accounts;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.Database;
import io.github.reliablestreams.fixture.OnEveryDatabase;
import io.github.reliablestreams.fixture.TcpProxy;
import io.github.reliablestreams.fixture.TestStream;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.PersistenceContext;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.hibernate.jpa.HibernatePersistenceProvider;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.hibernate.autoconfigure.HibernateJpaAutoConfiguration;
import org.springframework.boot.persistence.autoconfigure.EntityScan;
import org.springframework.context.annotation.Bean;
import org.springframework.data.jpa.repository.config.EnableJpaRepositories;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.orm.jpa.LocalContainerEntityManagerFactoryBean;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.UnexpectedRollbackException;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.event.TransactionPhase;
import org.springframework.transaction.event.TransactionalEventListener;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.Assert;

/** The outbox and the inbox under Spring Data JPA, on each database. */
@OnEveryDatabase
class JpaTest {

    @AutoClose
    private final Site site;

    private final String orders;

    JpaTest(Database database) {
        site = new Site(database);
        orders = site.orders.name();
        site.database.jdbc().execute("create table account (name varchar(50) primary key, state varchar(10))");
    }

    @Test
    void aListenerConsumesWritesAndPublishesInOneStep() {
        TestStream opened = new TestStream(site.orders.topology(), orders + "-opened");
        try (App app = withJpa(site.app())
                .listenerDefault("retry.max-attempts", 2)
                .with(Opening.class)
                .start()) {
            assertThat(app.context().getBean(PlatformTransactionManager.class))
                    .isInstanceOf(JpaTransactionManager.class);
            site.commit(app, "a", "checked", "too long for its column").forEach(CompletableFuture::join);
            site.orders.awaitDrained("billing");
            site.orders.redis().keys("{" + orders + "}:handled:*").forEach(site.orders.redis()::del);
            site.commit(app, "a").get(0).join();
            site.orders.awaitDrained("billing");

            site.awaitEmptyOutbox();
            assertThat(app.context().getBean(Accounts.class).findAll())
                    .extracting(account -> account.name)
                    .containsExactly("a");
            assertThat(Site.payloadsOf(opened)).containsExactly("a");
            assertThat(site.rowsIn("reliable_streams_inbox")).isOne();
            assertThat(app.deliveries("duplicate")).isOne();
            assertThat(site.orders.deadLetters().length()).isEqualTo(2);

            List<CompletableFuture<String>> doomed = new ArrayList<>();
            assertThatThrownBy(() -> transactions(app).executeWithoutResult(outer -> {
                        doomed.add(app.streams().sendAfterCommit(orders, "doomed"));
                        transactions(app).executeWithoutResult(inner -> inner.setRollbackOnly());
                    }))
                    .isInstanceOf(UnexpectedRollbackException.class);
            assertThatThrownBy(doomed.get(0)::join).hasMessageContaining("rolled back");
        }
    }

    /** JPA writes an entity only as its transaction commits. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void messagesAboutOneEntityAreInTheOrderOfItsUpdates(boolean fromABeforeCommitListener) {
        site.database.jdbc().update("insert into account values ('a', 'new')");
        Breakpoint beforeTheUpdate = Breakpoint.before("update account");
        try (TcpProxy redis = site.unreachableRedis();
                App app = withJpa(site.appOn(redis.properties()))
                        .with(beforeTheUpdate, Events.class)
                        .start()) {
            Consumer<String> change = state -> transactions(app).executeWithoutResult(status -> {
                app.context().getBean(Accounts.class).findById("a").orElseThrow().state = state;
                if (fromABeforeCommitListener) {
                    app.context().publishEvent(new Committing(orders, state));
                } else {
                    assertThat(app.streams().sendAfterCommit(orders, state)).isNotDone();
                }
            });
            CompletableFuture<Void> slow = CompletableFuture.runAsync(() -> change.accept("last"));
            beforeTheUpdate.awaitReached();
            change.accept("first");
            beforeTheUpdate.thaw();
            slow.join();
            redis.restore();

            site.awaitEmptyOutbox();
            assertThat(site.payloads()).containsExactly("first", "last");
        }
    }

    /** The method joins a transaction that has committed, so nothing that it writes there is kept. */
    @Test
    void aTransactionalMethodThatAnAfterCommitListenerCallsLosesNoMessage() {
        try (App app = withJpa(site.app()).with(Events.class, Notifier.class).start()) {
            transactions(app).executeWithoutResult(status -> app.context().publishEvent(new Committed(orders, "a")));

            await("it is sent").until(() -> site.payloads().equals(List.of("a")));
            assertThat(site.commit(app, "b").get(0)).succeedsWithin(Duration.ofSeconds(30));
            assertThat(site.has("reliable_streams_outbox")).isTrue();
        }
    }

    @Test
    void aRequestThatHoldsTheLastConnectionWhileItWaitsForItsFutureGetsATicket() {
        try (App app = withJpa(site.app())
                .property("spring.datasource.hikari.maximum-pool-size", 1)
                .property("spring.datasource.hikari.connection-timeout", 600_000)
                .property("reliable-streams.send.timeout", "10m")
                .start()) {
            EntityManagerFactory jpa = app.context().getBean(EntityManagerFactory.class);
            try (EntityManager openInView = jpa.createEntityManager()) {
                TransactionSynchronizationManager.bindResource(jpa, new EntityManagerHolder(openInView));

                assertThat(site.commit(app, "a").get(0))
                        .succeedsWithin(Duration.ofSeconds(30))
                        .asString()
                        .startsWith("outbox:");
            } finally {
                TransactionSynchronizationManager.unbindResource(jpa);
            }
            await("it is sent").until(() -> site.payloads().equals(List.of("a")));
        }
    }

    @Test
    void withoutAVendorAdapterNoKeyIsCommittedOutsideTheTransactionAndSendingIsRefused() {
        try (App app = site.app().with(NoVendorAdapter.class, FailsOnce.class).start()) {
            app.streams().send(orders, "a");
            site.orders.awaitDrained("billing");

            assertThat(site.rowsIn("account")).isOne();
            assertThatThrownBy(() -> site.commit(app, "b")).hasMessageContaining("JpaVendorAdapter");
        }
    }

    private static App.Builder withJpa(App.Builder app) {
        return app.property("spring.jpa.hibernate.ddl-auto", "none").with(Jpa.class);
    }

    @ImportAutoConfiguration(HibernateJpaAutoConfiguration.class)
    @EnableJpaRepositories(basePackageClasses = Account.class)
    @EntityScan(basePackageClasses = Account.class)
    static class Jpa {}

    record Committing(String stream, String text) {}

    record Committed(String stream, String text) {}

    static class Events {

        @Autowired
        StreamTemplate streams;

        @Autowired(required = false)
        Notifier notifier;

        @TransactionalEventListener(phase = TransactionPhase.BEFORE_COMMIT)
        void on(Committing event) {
            assertThat(streams.sendAfterCommit(event.stream(), event.text())).isNotDone();
        }

        @TransactionalEventListener
        void on(Committed event) {
            notifier.publish(event);
        }
    }

    static class Notifier {

        @Autowired
        StreamTemplate streams;

        @Transactional
        void publish(Committed event) {
            assertThat(streams.sendAfterCommit(event.stream(), event.text())).isNotDone();
        }
    }

    static class NoVendorAdapter {

        @Bean
        LocalContainerEntityManagerFactoryBean entityManagerFactory(DataSource dataSource) {
            LocalContainerEntityManagerFactoryBean factory = new LocalContainerEntityManagerFactoryBean();
            factory.setDataSource(dataSource);
            factory.setPackagesToScan(Account.class.getPackageName());
            factory.setPersistenceProviderClass(HibernatePersistenceProvider.class);
            return factory;
        }

        @Bean
        JpaTransactionManager transactionManager(EntityManagerFactory factory) {
            return new JpaTransactionManager(factory);
        }
    }

    static class FailsOnce {

        @PersistenceContext
        EntityManager entities;

        @Transactional
        @StreamListener(stream = "${test.stream}", group = "billing", idempotencyKey = "payload")
        void open(StreamMessage<String> order) {
            entities.persist(new Account(order.payload(), "new"));
            Assert.state(order.attempt() > 1, "The first attempt fails");
        }
    }

    static class Opening {

        @Autowired
        Accounts accounts;

        @Autowired
        StreamTemplate streams;

        @Transactional
        @StreamListener(stream = "${test.stream}", group = "billing", idempotencyKey = "payload")
        void open(StreamMessage<String> order) throws IOException {
            accounts.save(new Account(order.payload(), order.payload()));
            assertThat(streams.sendAfterCommit(order.stream() + "-opened", order.payload()))
                    .isNotDone();
            if (order.payload().equals("checked")) {
                throw new IOException("The provider is down");
            }
        }
    }
}
