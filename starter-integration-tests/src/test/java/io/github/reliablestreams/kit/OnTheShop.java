package io.github.reliablestreams.kit;

import io.github.reliablestreams.test.AutoConfigureTestStreams;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.boot.test.context.SpringBootTest;

/** Runs the {@link Shop} on the kit, with retry delays that no test could wait for. */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
@SpringBootTest(
        classes = Shop.class,
        properties = {
            "reliable-streams.defaults.listener.retry.max-attempts=3",
            "reliable-streams.listeners.orders-billing.retry.initial-delay=1h",
            "reliable-streams.listeners.orders-billing.retry.max-delay=1h",
            "reliable-streams.listeners.archive.auto-startup=false",
            "reliable-streams.streams.events.partitions=3",
            "reliable-streams.streams.prices.partitions=2",
            "reliable-streams.streams.prices.retention=drop-oldest"
        })
@AutoConfigureTestStreams
@interface OnTheShop {}
