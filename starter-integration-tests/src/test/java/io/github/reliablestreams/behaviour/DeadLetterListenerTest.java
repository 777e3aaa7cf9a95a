package io.github.reliablestreams.behaviour;

import static io.github.reliablestreams.DeadLetterFilter.all;
import static io.github.reliablestreams.fixture.Conditions.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.DeadLetter;
import io.github.reliablestreams.DeadLetterListener;
import io.github.reliablestreams.NonRetryableException;
import io.github.reliablestreams.OutgoingMessage;
import io.github.reliablestreams.StreamAdmin.Browse;
import io.github.reliablestreams.StreamListener;
import io.github.reliablestreams.StreamStats;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.Deployment;
import io.github.reliablestreams.fixture.OnEveryDeployment;
import io.github.reliablestreams.fixture.TestStream;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.Test;

@OnEveryDeployment
class DeadLetterListenerTest {

    private static final String STREAM = "${test.stream}";

    private final TestStream orders;

    DeadLetterListenerTest(Deployment deployment) {
        this.orders = TestStream.on(deployment.shared());
    }

    record Placed(int orderId) {}

    static class Shop {

        final Queue<Integer> failedOrders = new ConcurrentLinkedQueue<>();
        final Queue<DeadLetter> letters = new ConcurrentLinkedQueue<>();

        @StreamListener(stream = STREAM, group = "billing", ordered = true)
        void charge(Placed order) {
            if (order.orderId() % 2 == 1) {
                throw new NonRetryableException("Declined");
            }
        }

        @StreamListener(stream = STREAM, group = "mail")
        void mail(Placed order) {
            throw new NonRetryableException("No address for " + order);
        }

        @DeadLetterListener(stream = STREAM, group = "billing")
        void failed(Placed order, DeadLetter letter) {
            failedOrders.add(order.orderId());
            letters.add(letter);
        }
    }

    @Test
    void itGetsItsGroupsLettersFromEveryPartitionAndLeavesThemForReplay() {
        Shop shop = new Shop();
        TestStream stored = new TestStream(orders.topology(), "staging:" + orders.name()).deadLetters();
        try (App app = App.on(orders.topology().properties())
                .listeningTo(orders, "billing")
                .property("reliable-streams.key-prefix", "staging:")
                .streamDefault("partitions", 3)
                .with(shop)
                .start()) {
            for (int id = 1; id <= 6; id++) {
                app.streams()
                        .send(orders.name(), OutgoingMessage.of(new Placed(id)).key("order-" + id));
            }
            await("both groups have given up").until(() -> stored.length() == 9);
            stored.awaitDrained("billing-dead-letters");

            assertThat(shop.failedOrders).containsExactlyInAnyOrder(1, 3, 5);
            List<DeadLetter> listed = app.admin()
                    .deadLetters(orders.name(), all().group("billing"), Browse.oldest(9))
                    .items();
            assertThat(shop.letters).containsExactlyInAnyOrderElementsOf(listed);
            assertThat(app.admin().stats(orders.name()).groups())
                    .extracting(StreamStats.Group::name)
                    .containsExactly("billing", "mail");

            assertThat(app.admin().replay(orders.name(), all().group("billing")).done())
                    .isEqualTo(3);

            await("they fail again").until(() -> shop.letters.size() == 6);
            assertThat(shop.failedOrders).containsExactlyInAnyOrder(1, 3, 5, 1, 3, 5);
            assertThat(shop.letters).extracting(DeadLetter::id).doesNotHaveDuplicates();
            assertThat(app.lost()).isZero();
        }
    }
}
