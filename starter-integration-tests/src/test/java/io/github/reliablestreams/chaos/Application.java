package io.github.reliablestreams.chaos;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.github.reliablestreams.BatchFailures;
import io.github.reliablestreams.NonRetryableException;
import io.github.reliablestreams.OutgoingMessage;
import io.github.reliablestreams.StreamListener;
import io.github.reliablestreams.StreamMessage;
import io.github.reliablestreams.StreamTemplate;
import io.github.reliablestreams.chaos.Workload.Group;
import io.github.reliablestreams.chaos.Workload.Message;
import io.github.reliablestreams.fixture.App;
import io.lettuce.core.RedisURI;
import io.lettuce.core.resource.ClientResources;
import io.lettuce.core.resource.SocketAddressResolver;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.stream.Collectors;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.data.redis.autoconfigure.ClientResourcesBuilderCustomizer;
import org.springframework.core.env.SimpleCommandLinePropertySource;

/** The program of each sender and consumer: a Boot application that sets no property but partition counts. */
public final class Application {

    static final String READY = "Ready for faults";

    static final String STANDING_BY = "Standing by";

    /** At a high rate the bursts go out several at a time, which leaves more of the processor to the consumers. */
    private static final Duration SHORTEST_PAUSE = Duration.ofMillis(100);

    private Application() {}

    public static void main(String[] args) throws Exception {
        Map<String, String> properties = properties(args);
        boolean sender = Site.SENDER.equals(properties.get("name"));
        Path go = Path.of(properties.get("go"));
        Path stop = Path.of(properties.get("stop"));
        try (Journal journal = new Journal(Path.of(properties.get("journal")))) {
            App.Builder builder = App.on(properties)
                    .property("reliable-streams.streams." + Workload.EVENTS + ".partitions", Workload.PARTITIONS)
                    .property(
                            "reliable-streams.streams." + Workload.DEADLINES + ".partitions",
                            Workload.DEADLINE_PARTITIONS)
                    .with(new Proxies(properties));
            try (App app = (sender
                            ? builder
                            : builder.with(new Handlers(properties.get("name"), journal), new Gate(go)))
                    .start()) {
                app.context().registerShutdownHook();
                System.out.println(READY);
                if (sender) {
                    awaitFile(go);
                    CompletableFuture<Void> reminders = new ReminderSender(app.streams(), journal, stop).start();
                    send(app.streams(), Integer.parseInt(properties.get("rate")), journal, stop);
                    reminders.join();
                }
                awaitFile(stop);
            }
        }
    }

    static Map<String, String> properties(String[] args) {
        var options = new SimpleCommandLinePropertySource(args);
        return Arrays.stream(options.getPropertyNames()).collect(Collectors.toMap(name -> name, options::getProperty));
    }

    static void awaitFile(Path signal) throws InterruptedException {
        while (!Files.exists(signal)) {
            Thread.sleep(200);
        }
    }

    /** Keeps to the clock, so the messages that fall due during an outage are sent all the same. */
    private static void send(StreamTemplate streams, int rate, Journal journal, Path stop) throws InterruptedException {
        Semaphore answered = new Semaphore(0);
        long began = System.nanoTime();
        int sent = 0;
        while (!Files.exists(stop)) {
            for (int i = 0; i < Workload.BURST; i++) {
                int number = sent++;
                long start = System.currentTimeMillis();
                var unused = streams.sendAsync(Workload.stream(number), message(number, start))
                        .whenComplete((id, failure) -> {
                            journal.writeSend(number, start, failure);
                            answered.release();
                        });
            }
            long ahead = began + SECONDS.toNanos(sent) / rate - System.nanoTime();
            if (ahead > 0) {
                NANOSECONDS.sleep(Math.max(ahead, SHORTEST_PAUSE.toNanos()));
            }
        }
        answered.acquire(sent);
    }

    private static OutgoingMessage message(int number, long now) {
        OutgoingMessage message = OutgoingMessage.of(Message.numbered(number));
        if (Workload.isEvent(number)) {
            message = message.key("parcel-" + Workload.key(number));
        }
        if (!Workload.isDelayed(number)) {
            return message;
        }
        Duration delay = Duration.ofMillis(Workload.delayMillis(number));
        return number % 2 == 0
                ? message.delay(delay)
                : message.deliverAt(Instant.ofEpochMilli(now).plus(delay));
    }

    public static final class Handlers {

        private final String instance;
        private final Journal journal;

        Handlers(String instance, Journal journal) {
            this.instance = instance;
            this.journal = journal;
        }

        @StreamListener(stream = Workload.ORDERS, group = "shipping", concurrency = Workload.CONCURRENCY)
        public void ship(StreamMessage<Message> message) throws InterruptedException {
            handle(Group.SHIPPING, message);
        }

        @StreamListener(
                stream = Workload.ORDERS,
                group = "billing",
                concurrency = Workload.CONCURRENCY,
                idempotencyKey = "payload.order")
        public void bill(StreamMessage<Message> message) throws InterruptedException {
            handle(Group.BILLING, message);
        }

        @StreamListener(
                stream = Workload.EVENTS,
                group = "tracking",
                concurrency = Workload.CONCURRENCY,
                ordered = true)
        public void track(StreamMessage<Message> message) throws InterruptedException {
            handle(Group.TRACKING, message);
        }

        @StreamListener(stream = Workload.ORDERS, group = "search", concurrency = Workload.CONCURRENCY, batch = true)
        public void index(List<StreamMessage<Message>> messages, BatchFailures failures) throws InterruptedException {
            List<Run> runs = begin(Group.SEARCH, messages);
            if (runs.stream().anyMatch(run -> Workload.failsItsBatch(run.number(), run.attempt()))) {
                runs.forEach(run -> journal.write(run.ended(System.currentTimeMillis(), Run.Ending.FAILED)));
                throw traceless(new IllegalStateException("Meant to fail the batch"));
            }
            for (int i = 0; i < runs.size(); i++) {
                try {
                    end(runs.get(i));
                } catch (IllegalStateException | NonRetryableException failure) {
                    failures.add(messages.get(i), failure);
                }
            }
        }

        @StreamListener(stream = Workload.REMINDERS, group = "mail")
        public void remind(Message message) {
            journal.write(new Reminder(Reminder.Fact.HANDLED, message.number()));
        }

        @StreamListener(stream = Workload.DEADLINES, group = "mail")
        public void warn(Message message) {
            remind(message);
        }

        private void handle(Group group, StreamMessage<Message> message) throws InterruptedException {
            end(begin(group, List.of(message)).get(0));
        }

        /** Records a run for each message of one call, and then takes the time that the call is meant to take. */
        private List<Run> begin(Group group, List<StreamMessage<Message>> messages) throws InterruptedException {
            long start = System.currentTimeMillis();
            List<Run> runs = messages.stream()
                    .map(message -> Run.begun(
                            instance,
                            group,
                            Entry.of(message.payload().number(), message.id()),
                            message.attempt(),
                            start))
                    .toList();
            runs.forEach(journal::write);
            if (runs.stream().anyMatch(run -> Workload.isSlow(run.number()))) {
                Thread.sleep(Workload.SLOW_MILLIS);
            }
            return runs;
        }

        /** Records how the run ends, and throws if it is meant to fail. */
        private void end(Run run) {
            Run.Ending ending = Workload.ending(run.number(), run.attempt());
            journal.write(run.ended(System.currentTimeMillis(), ending));
            if (ending == Run.Ending.FAILED) {
                throw traceless(new IllegalStateException("Meant to fail"));
            }
            if (ending == Run.Ending.REJECTED) {
                throw traceless(new NonRetryableException("Meant to fail for good"));
            }
        }
    }

    /** Thousands of like traces would bury the log's real errors, and take the processor from the run. */
    static <T extends Exception> T traceless(T failure) {
        failure.setStackTrace(new StackTraceElement[0]);
        return failure;
    }

    /** Holds a consumer's start-up just before its listeners start, so that the slow part can be done ahead. */
    private record Gate(Path go) implements SmartInitializingSingleton {

        @Override
        public void afterSingletonsInstantiated() {
            System.out.println(STANDING_BY);
            try {
                awaitFile(go);
            } catch (InterruptedException interrupt) {
                throw new IllegalStateException(interrupt);
            }
        }
    }

    /** Reaches each server through this instance's proxy for it, also those that Sentinel or Cluster names. */
    record Proxies(Map<String, String> properties) implements ClientResourcesBuilderCustomizer {

        @Override
        public void customize(ClientResources.Builder resources) {
            resources.socketAddressResolver(new SocketAddressResolver() {
                @Override
                public SocketAddress resolve(RedisURI server) {
                    int proxy = Integer.parseInt(properties.get("proxy-" + server.getPort()));
                    return new InetSocketAddress(InetAddress.getLoopbackAddress(), proxy);
                }
            });
        }
    }
}
