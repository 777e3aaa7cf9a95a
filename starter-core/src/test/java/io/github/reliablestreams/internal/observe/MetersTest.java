package io.github.reliablestreams.internal.observe;

import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import org.junit.jupiter.api.Test;

class MetersTest {

    private final MeterRegistry registry = new SimpleMeterRegistry();
    private final Meters meters = new Meters(() -> registry);

    @Test
    void aMeterAndItsStreamStayUntilTheirLastUserReleasesThem() {
        Meters first = meters.forOneUser();
        Meters second = meters.forOneUser();
        first.lostWhileDelayed("orders").increment();
        first.lostWhileDelayed("orders").increment();
        first.reclaimed("orders", "billing");
        second.lostWhileDelayed("orders");

        first.release();
        first.release();

        assertThat(registry.getMeters()).hasSize(1);
        assertThat(registry.get("reliable.streams.lost").counter().count()).isEqualTo(2);
        assertThat(meters.taggedStreams()).containsExactly("orders");

        second.release();

        assertThat(registry.getMeters()).isEmpty();
        assertThat(meters.taggedStreams()).isEmpty();
    }
}
