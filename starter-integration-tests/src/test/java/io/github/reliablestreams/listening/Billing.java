package io.github.reliablestreams.listening;

import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.ChildJvm;
import io.github.reliablestreams.fixture.Deployment;
import io.github.reliablestreams.fixture.RedisNode;
import io.github.reliablestreams.fixture.TcpProxy;
import io.github.reliablestreams.fixture.TestStream;
import io.github.reliablestreams.internal.store.ConsumerName;
import io.lettuce.core.Consumer;
import io.lettuce.core.ScriptOutputType;
import io.lettuce.core.XGroupCreateArgs;
import io.lettuce.core.XReadArgs.StreamOffset;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The group that these tests listen in, on a stream of its own. */
record Billing(TestStream orders) {

    static final String GROUP = "billing";

    static Billing onSharedServer() {
        return new Billing(TestStream.on(Deployment.STANDALONE.shared()));
    }

    static List<String> numbered(String prefix, int count) {
        return IntStream.range(0, count).mapToObj(number -> prefix + number).toList();
    }

    String listenerId() {
        return orders.name() + "-" + GROUP;
    }

    TcpProxy proxy() {
        return TcpProxy.to(((RedisNode) orders.topology()).port());
    }

    App.Builder instance(Object... beans) {
        return App.on(orders.topology().properties()).listeningTo(orders, GROUP).with(beans);
    }

    /** Starts a {@link ChildInstance} with properties written as {@code name=value}. */
    ChildJvm child(String... properties) {
        Map<String, String> all = new HashMap<>(orders.topology().properties());
        all.put("test.stream", orders.name());
        for (String property : properties) {
            String[] parts = property.replaceFirst("^listener\\.", "reliable-streams.defaults.listener.")
                    .split("=", 2);
            all.put(parts[0], parts[1]);
        }
        return ChildJvm.start(ChildInstance.class, all);
    }

    /** Appends in one step, so that one read can get them all. */
    void add(List<String> payloads) {
        orders.redis()
                .eval(
                        "for _, payload in ipairs(ARGV) do redis.call('XADD', KEYS[1], '*', 'payload', payload) end",
                        ScriptOutputType.VALUE,
                        new String[] {orders.name()},
                        payloads.toArray(String[]::new));
    }

    String add(String payload) {
        return orders.add("payload", payload);
    }

    /** Shows a running listener that its handler is fast, and then gives it these messages in one read. */
    void addToOneRead(String first, List<String> rest) {
        add(numbered(ChildInstance.WARM_UP, 2000));
        awaitDrained();
        add(Stream.concat(Stream.of(first), rest.stream()).toList());
    }

    /** Adds a message and reads it as another consumer, before any listener runs. */
    @SuppressWarnings("unchecked")
    String addHeldBy(String consumer, String payload) {
        if (orders.length() == 0) {
            orders.redis().xgroupCreate(StreamOffset.latest(orders.name()), GROUP, XGroupCreateArgs.Builder.mkstream());
        }
        String id = add(payload);
        orders.redis().xreadgroup(Consumer.from(GROUP, consumer), StreamOffset.lastConsumed(orders.name()));
        return id;
    }

    /** Leaves a message with a consumer of ours that will never renew it. */
    String addAbandoned(String payload) {
        return addHeldBy(ConsumerName.unique(Duration.ofSeconds(1)), payload);
    }

    Map<String, Long> pendingByConsumer() {
        return orders.redis().xpending(orders.name(), GROUP).getConsumerMessageCount();
    }

    long pending() {
        return orders.pending(GROUP);
    }

    void awaitDrained() {
        orders.awaitDrained(GROUP);
    }
}
