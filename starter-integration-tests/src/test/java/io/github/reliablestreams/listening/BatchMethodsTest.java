package io.github.reliablestreams.listening;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.reliablestreams.BatchFailures;
import io.github.reliablestreams.DeliveryInterceptor;
import io.github.reliablestreams.NonRetryableException;
import io.github.reliablestreams.StreamListener;
import io.github.reliablestreams.StreamMessage;
import jakarta.validation.Valid;
import jakarta.validation.constraints.Positive;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.embedded.EmbeddedDatabase;
import org.springframework.jdbc.datasource.embedded.EmbeddedDatabaseBuilder;
import org.springframework.jdbc.datasource.embedded.EmbeddedDatabaseType;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.validation.beanvalidation.LocalValidatorFactoryBean;

@SuppressWarnings("unused") // The starter calls the anonymous listeners.
class BatchMethodsTest extends ListenerTestBase {

    private final Queue<Object> calls = new ConcurrentLinkedQueue<>();

    record Line(@Positive int cents) {}

    @Test
    void payloadsAreValidatedOneByOneAndAStageCounts() {
        add(1, -2, 3, 4);
        drain(app(LocalValidatorFactoryBean.class, new Object() {
            @StreamListener(stream = STREAM, batch = true)
            CompletionStage<Void> charge(BatchFailures failures, List<@Valid Line> lines) {
                calls.add(List.copyOf(lines));
                // The handler may reorder its list.
                Collections.reverse(lines);
                return CompletableFuture.runAsync(() -> failures.add(lines.get(0), new NonRetryableException("no")));
            }
        }));

        assertThat(calls).containsExactly(List.of(new Line(1), new Line(3), new Line(4)));
        assertThat(deadLetters("payload")).containsExactly("{\"cents\":-2}", "{\"cents\":4}");
    }

    @Test
    void eachMethodGathersItsOwnTypeFromAMixedStream() {
        for (int i = 1; i <= 3; i++) {
            for (String type : List.of("created", "viewed", "paid")) {
                orders.add("payload", type + i, "_type", type);
            }
        }
        drain(app(new Object() {
                    @StreamListener(stream = STREAM, type = "created", batch = true)
                    void created(List<String> batch) {
                        calls.add(batch);
                    }

                    @StreamListener(stream = STREAM, type = "paid", batch = true)
                    void paid(List<String> batch) {
                        calls.add(batch);
                    }
                })
                .listenerDefault("ignore-unmatched", true));

        assertThat(calls)
                .containsExactly(List.of("created1", "created2", "created3"), List.of("paid1", "paid2", "paid3"));
    }

    @Test
    void whatIsAcknowledgedBesideANamedFailureIsCommitted() {
        EmbeddedDatabase database = new EmbeddedDatabaseBuilder()
                .generateUniqueName(true)
                .setType(EmbeddedDatabaseType.H2)
                .build();
        try {
            JdbcTemplate jdbc = new JdbcTemplate(database);
            jdbc.execute("create table lines (cents int)");
            add(1, 2, 3);

            drain(app(Transactions.class, new DataSourceTransactionManager(database), new Ledger(jdbc)));

            assertThat(jdbc.queryForList("select cents from lines", Integer.class))
                    .containsExactly(1, 3);
            assertThat(deadLetters("payload")).containsExactly("{\"cents\":2}");
        } finally {
            database.shutdown();
        }
    }

    @Test
    void anInterceptorWrapsTheWholeBatch() {
        add(1, 2);
        drain(app(new Lines(calls), new DeliveryInterceptor() {
            @Override
            public void intercept(StreamMessage<?> message, Chain chain) {
                calls.add("single");
            }

            @Override
            public void interceptBatch(List<? extends StreamMessage<?>> messages, Chain chain) throws Exception {
                calls.add(chain.group() + " gets " + messages.size());
                chain.proceed();
            }
        }));

        assertThat(calls).containsExactly("billing gets 2", List.of(new Line(1), new Line(2)));
    }

    @Test
    void anInterceptorForSingleMessagesStopsStartUp() {
        DeliveryInterceptor single = (message, chain) -> chain.proceed();

        assertThatThrownBy(() -> app(new Lines(calls), single).start())
                .hasMessageContainingAll("Lines.charge", "handles only single messages", "interceptBatch");
    }

    private void add(int... cents) {
        Arrays.stream(cents).forEach(amount -> orders.add("payload", "{\"cents\":" + amount + "}"));
    }

    record Lines(Queue<Object> calls) {

        @StreamListener(stream = STREAM, batch = true)
        void charge(List<Line> lines) {
            calls.add(lines);
        }
    }

    @EnableTransactionManagement(proxyTargetClass = true)
    static class Transactions {}

    static class Ledger {

        private final JdbcTemplate jdbc;

        Ledger(JdbcTemplate jdbc) {
            this.jdbc = jdbc;
        }

        @Transactional(rollbackFor = Exception.class)
        @StreamListener(stream = STREAM, batch = true)
        void book(List<Line> lines, BatchFailures failures) {
            for (Line line : lines) {
                if (line.cents() == 2) {
                    failures.add(line, new IllegalStateException("refused"));
                } else {
                    jdbc.update("insert into lines values (?)", line.cents());
                }
            }
        }
    }
}
