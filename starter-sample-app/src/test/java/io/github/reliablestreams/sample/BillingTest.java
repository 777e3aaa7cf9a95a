package io.github.reliablestreams.sample;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.ArgumentMatchers.anyInt;
import static org.mockito.ArgumentMatchers.anyLong;
import static org.mockito.ArgumentMatchers.eq;
import static org.mockito.Mockito.doAnswer;
import static org.mockito.Mockito.doNothing;
import static org.mockito.Mockito.only;
import static org.mockito.Mockito.times;
import static org.mockito.Mockito.verify;

import io.github.reliablestreams.DeadLetter;
import io.github.reliablestreams.DeadLetterFilter;
import io.github.reliablestreams.FoundMessage;
import io.github.reliablestreams.StreamAdmin;
import io.github.reliablestreams.StreamTemplate;
import io.github.reliablestreams.sample.OrderBook.Status;
import io.github.reliablestreams.sample.OrderEvent.OrderCreated;
import io.github.reliablestreams.test.AutoConfigureTestStreams;
import io.github.reliablestreams.test.TestStreams;
import java.math.BigDecimal;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.test.context.bean.override.mockito.MockitoBean;
import org.springframework.test.context.bean.override.mockito.MockitoSpyBean;
import org.springframework.transaction.support.TransactionTemplate;

@SpringBootTest
@AutoConfigureTestStreams
@MockitoBean(types = Tour.class)
class BillingTest {

    @Autowired
    TestStreams streams;

    @Autowired
    Checkout checkout;

    @Autowired
    OrderBook orders;

    @MockitoSpyBean
    Ledger ledger;

    @MockitoSpyBean
    Payments payments;

    @Test
    void aPaymentThatFailsOnceIsRetried() {
        OrderCreated order = place("flaky");

        assertThat(streams.drain("orders")).isEmpty();
        assertThat(orders.status(order.orderId())).contains(Status.SHIPPED);
    }

    @Test
    void aDeclinedCardIsADeadLetterAtOnce() {
        OrderCreated order = place("stolen");

        assertThat(streams.drain("orders")).extracting(DeadLetter::attempts).containsExactly(1);
        assertThat(orders.status(order.orderId())).contains(Status.FAILED);
        assertThat(purposes(order)).isEmpty();
    }

    @Test
    void anOrderThatIsSentTwiceIsChargedOnce(@Autowired StreamTemplate template) {
        OrderCreated order = place("visa");
        template.send("orders", order.keyed());

        streams.drain("orders");

        verify(payments, times(1)).charge(any(), anyInt());
        assertThat(purposes(order)).containsExactly("payment", "postage");
    }

    @Test
    void anAttemptThatFailsAfterItsLedgerEntryLeavesNone() {
        doAnswer(call -> {
                    call.callRealMethod();
                    throw new IllegalStateException("A failure after the insert");
                })
                .doCallRealMethod()
                .when(ledger)
                .add(anyLong(), eq("payment"), any());
        OrderCreated order = place("visa");

        assertThat(streams.drain("orders")).isEmpty();
        verify(ledger, times(2)).add(anyLong(), eq("payment"), any());
        assertThat(purposes(order)).containsExactly("payment", "postage");
    }

    @Test
    void aCheckoutThatRollsBackLeavesNoOrderAndNoEvent(@Autowired TransactionTemplate transactions) {
        OrderCreated rolledBack = transactions.execute(transaction -> {
            transaction.setRollbackOnly();
            return place("visa");
        });
        OrderCreated committed = place("visa");

        assertThat(streams.drain("orders")).isEmpty();
        assertThat(streams.deliverDelayed("orders")).isZero();
        assertThat(orders.status(rolledBack.orderId())).isEmpty();
        verify(payments, only()).charge(committed, 1);
    }

    @Test
    void aPaymentCancelsItsOrdersDeadline(@Autowired StreamAdmin admin) {
        place("visa");
        OrderCreated unpaid = place("broken");
        streams.drain("orders");

        assertThat(admin.delayed("orders", null, 10).items())
                .extracting(FoundMessage::scheduleId)
                .containsExactly("unpaid-" + unpaid.orderId());
    }

    @Test
    void theDeadlineCancelsOnlyUnpaidOrders() {
        OrderCreated paid = place("visa");
        OrderCreated unpaid = place("broken");
        streams.drain("orders");

        assertThat(streams.deliverDelayed("orders")).isOne();
        streams.drain("orders");

        assertThat(orders.status(paid.orderId())).contains(Status.SHIPPED);
        assertThat(orders.status(unpaid.orderId())).contains(Status.CANCELLED);
    }

    @Test
    void theDeadlineWaitsForAPaymentThatIsUnderWay(@Autowired StreamAdmin admin) {
        CountDownLatch answer = new CountDownLatch(1);
        doAnswer(call -> answer.await(1, MINUTES) ? call.callRealMethod() : null)
                .when(payments)
                .charge(any(), anyInt());
        OrderCreated order = place("flaky");

        streams.deliverDelayed("orders");
        await().atMost(1, MINUTES)
                .until(() ->
                        admin.stats("orders").group("billing").orElseThrow().pending() == 2);
        answer.countDown();

        assertThat(streams.drain("orders")).isEmpty();
        assertThat(orders.status(order.orderId())).contains(Status.SHIPPED);
    }

    @Test
    void aReplayPaysAnOrderBeforeItsDeadlineButNotAfter(@Autowired StreamAdmin admin) {
        OrderCreated late = place("broken");
        streams.drain("orders");
        streams.deliverDelayed("orders");
        OrderCreated inTime = place("broken");
        assertThat(streams.drain("orders")).hasSize(2);

        doNothing().when(payments).charge(any(), anyInt());
        admin.replay("orders", DeadLetterFilter.all());

        assertThat(streams.drain("orders")).isEmpty();
        assertThat(orders.status(late.orderId())).contains(Status.CANCELLED);
        assertThat(orders.status(inTime.orderId())).contains(Status.SHIPPED);
    }

    private List<String> purposes(OrderCreated order) {
        return ledger.entries(order.orderId()).stream()
                .map(Ledger.Entry::purpose)
                .toList();
    }

    private OrderCreated place(String card) {
        return checkout.place("kettle", BigDecimal.TEN, card);
    }
}
