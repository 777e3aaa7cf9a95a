package io.github.reliablestreams.internal.delivery;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;

import io.github.reliablestreams.internal.config.ListenerSettings;
import io.github.reliablestreams.internal.config.RateLimit;
import io.github.reliablestreams.internal.config.RetrySettings;
import io.github.reliablestreams.internal.config.StreamSettings;
import io.github.reliablestreams.internal.entry.Entry;
import io.github.reliablestreams.internal.entry.Fields;
import io.github.reliablestreams.internal.format.Formats;
import io.github.reliablestreams.internal.observe.Tracing;
import io.micrometer.core.instrument.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import tools.jackson.databind.json.JsonMapper;

/** A listener's description and a stand-in for its feed, for tests of logic that need no server. */
public final class Fixtures {

    public static final RetrySettings RETRY =
            new RetrySettings(10, ofSeconds(1), 2, ofMinutes(5), List.of(), ofMinutes(1), ofHours(12), true);

    private static final StreamSettings STREAM = new StreamSettings(
            100,
            1 << 20,
            null,
            StreamSettings.Retention.KEEP_UNFINISHED,
            100,
            1 << 20,
            ofHours(1),
            1,
            "payload",
            "_type");

    private static final Formats FORMATS = new Formats(JsonMapper.shared(), List.of());

    private Fixtures() {}

    /** Returns a listener with a lease of 15 s and a handler timeout of a minute. */
    public static Subscription subscription(int concurrency, RateLimit rateLimit, Clock clock) {
        ListenerSettings settings = new ListenerSettings(
                true,
                concurrency,
                ListenerSettings.StartFrom.EARLIEST,
                ofSeconds(15),
                ofMinutes(5),
                ofMinutes(1),
                ofSeconds(20),
                ofHours(24),
                false,
                100,
                rateLimit,
                RETRY);
        return new Subscription(
                "orders-billing",
                "orders",
                "billing",
                null,
                Subscription.Mode.UNORDERED,
                settings,
                STREAM,
                FORMATS.reader(STREAM),
                new Routes(Map.of(), null, null, false),
                false,
                false,
                List.of(),
                new Tracing(clock));
    }

    /** Makes deliveries, and notes their outcomes. */
    public static final class FakeFeed implements Origin {

        /** Each outcome as the entry's id and the outcome's kind. */
        public final List<String> settled = new ArrayList<>();

        public boolean paused;
        public boolean shared;
        public Consumer<Delivery> onSettled = delivery -> {};

        private final Clock clock;
        private int last;

        public FakeFeed(Clock clock) {
            this.clock = clock;
        }

        /** Returns a delivery for each message key. The ids count up from {@code 1-0}. */
        public List<Delivery> deliveries(String... keys) {
            List<Delivery> deliveries = new ArrayList<>();
            for (String key : keys) {
                Entry entry = Entry.of(++last + "-0", new Fields(Fields.KEY, key.getBytes(UTF_8)), 1, Entry.Past.NONE);
                deliveries.add(new Delivery(entry, this, null, clock.monotonicTime(), clock.monotonicTime()));
            }
            return deliveries;
        }

        @Override
        public String key() {
            return "orders";
        }

        @Override
        public boolean mayStart() {
            return !paused;
        }

        @Override
        public boolean isShared() {
            return shared;
        }

        @Override
        public void settle(Delivery delivery, long nanos) {
            settled.add(delivery.id() + " " + delivery.outcome().kind());
            onSettled.accept(delivery);
        }

        @Override
        public void release(List<Delivery> deliveries, boolean acknowledged) {
            throw new AssertionError("Nothing is dropped without an outcome");
        }
    }
}
