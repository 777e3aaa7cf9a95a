package io.github.reliablestreams.kit;

import static io.github.reliablestreams.fixture.Conditions.await;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.reliablestreams.StreamAdmin;
import io.github.reliablestreams.StreamListener;
import io.github.reliablestreams.StreamTemplate;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.test.AutoConfigureTestStreams;
import io.github.reliablestreams.test.RedisServer;
import io.github.reliablestreams.test.TestStreams;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.test.context.TestPropertySource;

/** The kit's dealings with Spring's cache of contexts. */
class ContextsTest {

    @Test
    void aContextThatIsStillListeningGetsNoneOfAnothersMessages() throws Exception {
        Run first = new Run(new OneClass()).begin();
        Run second = new Run(new AnotherClass()).begin();
        List<String> orders = IntStream.range(0, 20).mapToObj(i -> "A-" + i).toList();

        for (String order : orders) {
            second.bean(StreamTemplate.class).send("orders", order);
        }
        second.bean(TestStreams.class).drain("orders");

        assertThat(second.bean(Billing.class).charged).containsExactlyElementsOf(orders);
        assertThat(first.bean(Billing.class).charged).isEmpty();
        first.end();
        second.end();
    }

    @Test
    void testsThatShareAContextTakeTurns() throws Exception {
        Run first = new Run(new OneClass()).begin();
        first.bean(StreamTemplate.class).send("orders", "A-1");
        FutureTask<Long> found = new FutureTask<>(() -> {
            Run second = new Run(new OneClass()).begin();
            long length = second.bean(StreamAdmin.class).stats("orders").length();
            second.end();
            return length;
        });
        Thread parallel = new Thread(found);
        parallel.start();
        await("the second waits").until(() -> parallel.getState() == Thread.State.WAITING);

        assertThat(first.bean(TestStreams.class).drain("orders")).isEmpty();
        assertThat(found).isNotDone();
        first.end();

        assertThat(found.get(60, SECONDS)).isZero();
    }

    @Test
    void aHandlerThatCannotBeEndedFailsItsOwnTestAndTheNextGetsANewContext() throws Exception {
        Run guilty = new Run(new OneClass()).begin();
        Billing billing = guilty.bean(Billing.class);
        RedisServer server = guilty.bean(RedisServer.class);
        guilty.bean(StreamTemplate.class).send("orders", "stuck");
        await("it is stuck").until(billing.gate::hasQueuedThreads);

        try {
            assertThatThrownBy(guilty::end).hasMessageContainingAll("ignored the interrupt", "Billing.charge(");
        } finally {
            billing.gate.release();
        }

        assertThatIllegalStateException().isThrownBy(server::restart).withMessageContaining("closed");
        Run next = new Run(new OneClass()).begin();
        assertThat(next.bean(Billing.class)).isNotSameAs(billing);
        next.end();
    }

    @Test
    void withTheStarterOffATestHasItsRedisAndTheHelperSaysWhatIsMissing() throws Exception {
        Run run = new Run(new SwitchedOff()).begin();

        assertThat(run.bean(StringRedisTemplate.class).keys("*")).isEmpty();
        assertThatIllegalStateException()
                .isThrownBy(run.bean(TestStreams.class)::drain)
                .withMessageContaining("reliable-streams.enabled");
        run.end();
    }

    @AfterEach
    void closeContexts() {
        Stream.of(new OneClass(), new AnotherClass(), new SwitchedOff())
                .map(Run::new)
                .forEach(Run::closeContext);
    }

    @SpringBootTest(classes = {App.Starter.class, Billing.class})
    @AutoConfigureTestStreams
    static class OneClass {}

    @TestPropertySource(properties = "test.context=another")
    static class AnotherClass extends OneClass {}

    @TestPropertySource(properties = "reliable-streams.enabled=false")
    static class SwitchedOff extends OneClass {}

    static class Billing {

        final Queue<String> charged = new ConcurrentLinkedQueue<>();
        final Semaphore gate = new Semaphore(0);

        @StreamListener(stream = "orders", group = "billing")
        void charge(String order) {
            if (order.equals("stuck")) {
                gate.acquireUninterruptibly();
            }
            charged.add(order);
        }
    }
}
