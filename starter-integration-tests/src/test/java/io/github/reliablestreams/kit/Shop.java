package io.github.reliablestreams.kit;

import io.github.reliablestreams.DeadLetterListener;
import io.github.reliablestreams.OutgoingMessage;
import io.github.reliablestreams.RetryAfterException;
import io.github.reliablestreams.StreamListener;
import io.github.reliablestreams.StreamMessage;
import io.github.reliablestreams.StreamTemplate;
import io.github.reliablestreams.fixture.App;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import org.springframework.context.annotation.Import;
import org.springframework.util.Assert;

/** The application under test. Each payload is its own instruction to the listeners. */
@Import(App.Starter.class)
class Shop {

    final Queue<String> log = new ConcurrentLinkedQueue<>();

    private final StreamTemplate template;

    Shop(StreamTemplate template) {
        this.template = template;
        template.send("orders", "sent at start-up");
    }

    @StreamListener(stream = "orders", group = "billing", idempotencyKey = "payload")
    void charge(StreamMessage<String> message) throws InterruptedException {
        switch (message.payload()) {
            case "broken" -> throw new IllegalStateException("The provider is down");
            case "busy" -> throw new RetryAfterException(Duration.ofHours(1));
            case "to ship" -> template.send("shipments", "parcel");
            case "hanging" -> hang();
            default -> {}
        }
        log.add("charged " + message.payload());
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Nothing waits for this send but the kit.
    @StreamListener(stream = "shipments", group = "warehouse", batch = true)
    void ship(List<String> parcels) throws InterruptedException {
        work();
        parcels.forEach(parcel -> template.sendAsync("orders", "postage for " + parcel));
    }

    @StreamListener(stream = "orders:dlq", group = "support")
    void review(String order) throws InterruptedException {
        work();
        log.add("reviewed " + order);
    }

    @DeadLetterListener(stream = "orders", group = "billing", type = "Unmendable")
    void markFailed(String order) {
        throw new IllegalStateException("The order book is down");
    }

    @StreamListener(stream = "events", group = "audit", ordered = true, concurrency = "4")
    void audit(String event) {
        Assert.state(!event.equals("broken"), "The event is broken");
        if (event.equals("tick")) {
            template.send("events", OutgoingMessage.of("tick").delay(Duration.ofDays(1)));
        }
        log.add("audited " + event);
    }

    @StreamListener(stream = "prices", broadcast = true, type = "price")
    void refresh(String price) throws InterruptedException {
        work();
        log.add("refreshed " + price);
    }

    @StreamListener(stream = "archive", group = "archive", id = "archive")
    void archive(String order) {
        log.add("archived " + order);
    }

    /** Outlasts its test, and then takes its time over one more send. */
    private void hang() throws InterruptedException {
        log.add("hanging");
        try {
            new CountDownLatch(1).await();
        } catch (InterruptedException interrupt) {
            work();
            template.send("orders", "sent after the interrupt");
            log.add("woke up");
            throw interrupt;
        }
    }

    /** Takes long enough that a wait which ends too early is noticed. */
    private static void work() throws InterruptedException {
        Thread.sleep(100);
    }
}
