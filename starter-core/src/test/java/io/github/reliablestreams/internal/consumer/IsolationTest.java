package io.github.reliablestreams.internal.consumer;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class IsolationTest {

    @Test
    void aReaderThatOutlastsItsListenersStopDoesNotKeepThePermit() throws InterruptedException {
        WorkQueue queue = new WorkQueue(1, 1);
        Holdings holdings = new Holdings(1000, 1);
        Isolation stopped = new Isolation(queue, holdings);
        queue.close();
        holdings.close();
        stopped.leave();

        stopped.next(true);

        Isolation next = new Isolation(new WorkQueue(1, 1), new Holdings(1000, 1));
        assertThat(next.next(true)).isEqualTo(Isolation.Step.CLAIM_SUSPECT);
        next.leave();
    }
}
