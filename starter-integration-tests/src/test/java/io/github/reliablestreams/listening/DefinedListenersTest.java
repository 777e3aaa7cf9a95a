package io.github.reliablestreams.listening;

import static io.github.reliablestreams.fixture.Conditions.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.reliablestreams.DeliveryInterceptor;
import io.github.reliablestreams.ListenerDefinition;
import io.github.reliablestreams.NonRetryableException;
import io.github.reliablestreams.OutgoingMessage;
import io.github.reliablestreams.StreamListener;
import io.github.reliablestreams.StreamListenerRegistry;
import io.github.reliablestreams.StreamMessage;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.TestStream;
import io.github.reliablestreams.internal.config.ConfigurationException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.data.redis.stream.StreamMessageListenerContainer;
import reactor.core.publisher.Mono;

/** Listeners that are registered at run time follow the rules of annotated methods. */
@SuppressWarnings("unused") // The starter calls the anonymous listeners.
class DefinedListenersTest extends ListenerTestBase {

    private final Inbox inbox = new Inbox();
    private final TestStream returns = TestStream.on(orders.topology());

    sealed interface Event {}

    record Placed(String orderId) implements Event {}

    record Paid(String orderId) implements Event {}

    @Test
    void eachShapeOfHandlerGetsItsMessagesAndReportsItsFailures() {
        try (App app = app().start()) {
            app.streams()
                    .send(orders.name(), OutgoingMessage.of(new Placed("A-1")).header("tenant", "acme"));
            app.streams().send(orders.name(), new Paid("A-2"));
            CompletableFuture<String> work = new CompletableFuture<>();
            List.of(
                            ListenerDefinition.of(orders.name(), null, Event.class, inbox::note),
                            ListenerDefinition.ofMessages(
                                            orders.name(),
                                            "messages",
                                            Placed.class,
                                            message ->
                                                    inbox.note(message.payload().orderId() + message.headers()))
                                    .ignoreUnmatched(),
                            ListenerDefinition.ofBatches(
                                    orders.name(),
                                    "batches",
                                    Event.class,
                                    (messages, failures) ->
                                            failures.add(messages.get(1), new NonRetryableException("no"))),
                            ListenerDefinition.ofAsync(orders.name(), "async", Event.class, message -> {
                                        inbox.note("began");
                                        return work;
                                    })
                                    .concurrency(2))
                    .forEach(app.listeners()::register);

            List.of(GROUP, "messages", "batches").forEach(orders::awaitDrained);
            await("both stages have begun").until(() -> inbox.received().size() == 5);
            assertThat(orders.pending("async")).isEqualTo(2);
            work.complete("done");
            orders.awaitDrained("async");

            assertThat(inbox.received())
                    .containsExactlyInAnyOrder(
                            new Placed("A-1"), new Paid("A-2"), "A-1{tenant=acme}", "began", "began");
            assertThat(deadLetters("_type")).containsExactly("Paid");
        }
    }

    @Test
    void optionsPropertiesInterceptorsMetersAndTheDashboardApply() {
        DeliveryInterceptor interceptor = (message, chain) -> {
            inbox.note(chain.group());
            chain.proceed();
        };
        try (App app = app(interceptor)
                .property("reliable-streams.streams." + returns.name() + ".partitions", 2)
                .property("reliable-streams.listeners.later.auto-startup", false)
                .property("reliable-streams.listeners.later.retry.max-attempts", 3)
                .start()) {
            String id = app.listeners()
                    .register(ListenerDefinition.ofMessages(orders.name(), "audit", String.class, this::failIfBad)
                            .alsoOn(returns.name())
                            .id("later")
                            .type("event")
                            .idempotencyKey("payload")
                            .ordered());
            assertThat(app.listeners().isRunning(id)).isFalse();
            assertThat(app.admin().streams()).contains(orders.name());
            await("it has gauges")
                    .until(() -> app.meters()
                                    .find("reliable.streams.lag")
                                    .tag("group", "audit")
                                    .gauges()
                                    .size()
                            == 2);

            app.listeners().start(id);
            List.of("bad", "good", "good").forEach(payload -> orders.add("payload", payload, "_type", "event"));
            orders.awaitDrained("audit");
            returns.partition(1).add("payload", "returned", "_type", "event");
            returns.partition(1).awaitDrained("audit");

            assertThat(inbox.received())
                    .containsExactly(
                            "audit", "bad", "audit", "bad", "audit", "bad", "audit", "good", "audit", "returned");
            assertThat(app.deliveries("duplicate")).isOne();
        }
    }

    @Test
    void namesAreTextAndBroadcastNeedsNoGroup() {
        TestStream odd = new TestStream(orders.topology(), "#{${" + orders.name() + "}}");
        try (App app = app().start()) {
            String grouped =
                    app.listeners().register(ListenerDefinition.of(odd.name(), "${g}", String.class, inbox::note));
            String broadcast = app.listeners()
                    .register(ListenerDefinition.of(odd.name(), null, String.class, inbox::note)
                            .broadcast());
            odd.add("payload", "1");

            await("both get it").until(() -> inbox.received().size() == 2);
            assertThat(grouped).isEqualTo(odd.name() + "-${g}");
            assertThat(broadcast).isEqualTo(odd.name() + "-broadcast");
        }
    }

    @Test
    void aBeanMayRegisterBeforeTheStartAndAHandlerMayRegisterLater() {
        orders.add("payload", returns.name());
        returns.add("payload", "1");

        try (App app = app(Tenants.class, inbox).start()) {
            returns.awaitDrained("tenant");

            assertThat(inbox.received()).containsExactly(false, "1");
            assertThat(app.listeners().ids()).hasSize(2);
        }
    }

    @Test
    void aDefinitionThatCameFirstStopsAnAnnotatedMethodOfItsGroup() {
        assertThatThrownBy(
                        () -> app(Tenants.class, inbox, new Annotated()).start().close())
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContainingAll("'annotated'", "both in group 'billing'");
    }

    @Test
    void aRefusedDefinitionLeavesNothingBehind() {
        ListenerDefinition good = ListenerDefinition.of(returns.name(), GROUP, Placed.class, inbox::note);
        try (App app = app(new Annotated()).start()) {
            int meters = app.meters().getMeters().size();

            assertRefused(app, good.id("annotated"), "has the id 'annotated'");
            assertRefused(app, good.alsoOn(orders.name()).id("both"), "both in group 'billing'");
            assertRefused(app, good.alsoOn(orders.name()), "several streams and no id");
            assertRefused(app, good.broadcast(), "both broadcast and group");
            assertRefused(app, good.concurrency(0), "has concurrency '0'");
            assertRefused(app, good.idempotencyKey("payload.absent"), "which Placed doesn't have");
            assertRefused(
                    app,
                    ListenerDefinition.of(returns.name(), GROUP, Placed.class, Mono::just),
                    "returns a Mono, which nothing would wait for");
            orders.redis().set("{" + returns.name() + "}:partitions", "4");
            assertRefused(app, good, "Redis has 4 on record");

            assertThat(app.listeners().ids()).containsExactly("annotated");
            assertThat(app.admin().streams()).containsExactly(orders.name());
            assertThat(app.meters().getMeters()).hasSize(meters);
            assertThat(orders.redis().exists(returns.name())).isZero();
            assertThatThrownBy(() -> app.listeners().unregister("annotated")).hasMessageContaining("Stop it instead");
            assertThat(app.listeners().unregister("unknown")).isFalse();
        }
    }

    @Test
    void manyListenersLeaveTheSendersTagsAlone() {
        try (App app = app().listenerDefault("lease", "10m").start()) {
            IntStream.range(0, 201)
                    .forEach(tenant -> app.listeners()
                            .register(ListenerDefinition.of(
                                    orders.name() + "-" + tenant, GROUP, String.class, inbox::note)));
            app.streams().send(returns.name(), "a");

            assertThat(app.meters()
                            .find("reliable.streams.send")
                            .tag("stream", returns.name())
                            .timers())
                    .isNotEmpty();
        }
    }

    @Test
    void callersThatRaceForOneIdAndWithAShutdownLeaveNothingRunning() {
        ListenerDefinition definition = ListenerDefinition.of(orders.name(), GROUP, String.class, inbox::note);
        AtomicInteger registered = new AtomicInteger();
        AtomicInteger removed = new AtomicInteger();
        try (App app = app().start()) {
            Runnable caller = () -> IntStream.range(0, 20).forEach(round -> {
                try {
                    app.listeners().register(definition);
                    registered.incrementAndGet();
                } catch (IllegalStateException taken) {
                    assertThat(taken).hasMessageContaining(orders.name());
                }
                removed.addAndGet(app.listeners().unregister(orders.name() + "-" + GROUP) ? 1 : 0);
            });
            List<CompletableFuture<Void>> callers = Stream.generate(
                            () -> CompletableFuture.runAsync(caller, task -> new Thread(task).start()))
                    .limit(4)
                    .toList();
            await("they are under way").until(() -> registered.get() > 0);
            app.context().getBean(StreamMessageListenerContainer.class).stop();
            callers.forEach(CompletableFuture::join);

            assertThat(removed).hasValue(registered.get());
            assertThat(app.listeners().ids()).isEmpty();
            await("the meters are gone")
                    .until(() -> app.meters()
                            .find("reliable.streams.delivery")
                            .meters()
                            .isEmpty());
        }
    }

    @Test
    void twoHandlersThatStopTheContainerDoNotWaitForEachOther() {
        CyclicBarrier bothRun = new CyclicBarrier(2);
        orders.add("payload", "1");
        try (App app = app().listenerDefault("shutdown-timeout", "1h")
                .listenerDefault("handler-timeout", "1h")
                .start()) {
            for (String group : List.of("first", "second")) {
                app.listeners().register(ListenerDefinition.of(orders.name(), group, String.class, payload -> {
                    bothRun.await();
                    app.context().getBean(StreamMessageListenerContainer.class).stop();
                    inbox.note(group);
                }));
            }

            await("both return").until(() -> inbox.received().size() == 2);
        }
    }

    private static void assertRefused(App app, ListenerDefinition definition, String problem) {
        assertThatThrownBy(() -> app.listeners().register(definition))
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining(problem)
                .hasMessageNotContaining("@StreamListener");
    }

    private void failIfBad(StreamMessage<String> message) {
        inbox.note(message.payload());
        if (message.payload().equals("bad")) {
            throw new IllegalStateException("bad");
        }
    }

    static class Annotated {
        @StreamListener(stream = STREAM, id = "annotated")
        void on() {}
    }

    /** Listens on each stream that a message names. */
    static class Tenants {
        Tenants(StreamListenerRegistry registry, Inbox inbox, @Value(STREAM) String stream) {
            String id = registry.register(ListenerDefinition.of(
                    stream,
                    null,
                    String.class,
                    tenant -> registry.register(ListenerDefinition.of(tenant, "tenant", String.class, inbox::note))));
            inbox.note(registry.isRunning(id));
        }
    }
}
