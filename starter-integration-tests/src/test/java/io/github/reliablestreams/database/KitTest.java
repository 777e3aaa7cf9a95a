package io.github.reliablestreams.database;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.reliablestreams.OutgoingMessage;
import io.github.reliablestreams.StreamTemplate;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.test.AutoConfigureTestStreams;
import io.github.reliablestreams.test.TestStreams;
import java.time.Duration;
import org.junit.jupiter.api.RepeatedTest;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.support.TransactionTemplate;

/** The test kit waits for the outbox, and no test finds the rows of the one before. */
@SpringBootTest(
        classes = {App.Starter.class, App.Jdbc.class, InboxTest.Single.class},
        properties = "test.stream=orders")
@AutoConfigureTestStreams
class KitTest {

    @Autowired
    StreamTemplate template;

    @Autowired
    TestStreams streams;

    @Autowired
    TransactionTemplate transaction;

    @Autowired
    JdbcTemplate jdbc;

    @Autowired
    StringRedisTemplate redis;

    @RepeatedTest(2)
    void drainWaitsForTheOutboxAndEachTestStartsWithEmptyTables() {
        jdbc.execute("create table if not exists ledger (entry varchar(100))");
        jdbc.update("delete from ledger");

        commit("orders", OutgoingMessage.of("A-1"));
        commit("orders", OutgoingMessage.of("A-2").delay(Duration.ofDays(1)));
        assertThat(streams.deliverDelayed("orders")).isOne();
        assertThat(streams.drain("orders")).isEmpty();
        assertThat(jdbc.queryForList("select entry from ledger", String.class)).containsExactly("A-1", "A-2");
        assertThat(redis.opsForStream().size("orders-charged")).isEqualTo(2);

        redis.opsForValue().set("refuses", "not a stream");
        commit("refuses", OutgoingMessage.of("stuck"));
        assertThatThrownBy(() -> streams.withTimeout(Duration.ofMillis(200)).drain())
                .isInstanceOf(AssertionError.class)
                .hasMessageContaining("The outbox has 1 waiting for 'refuses'.");
    }

    private void commit(String stream, OutgoingMessage message) {
        transaction.executeWithoutResult(
                status -> assertThat(template.sendAfterCommit(stream, message)).isNotDone());
    }
}
