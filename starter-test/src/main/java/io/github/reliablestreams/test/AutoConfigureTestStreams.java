package io.github.reliablestreams.test;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Runs a {@code @SpringBootTest} on a real Redis of its own, which is empty at the start of each test, and retries
 * failed messages at once. The test can inject {@link TestStreams} and the {@link RedisServer}.
 *
 * <pre>
 * &#64;SpringBootTest
 * &#64;AutoConfigureTestStreams
 * class BillingTest {
 *     &#64;Test
 *     void chargesAnOrder(&#64;Autowired StreamTemplate template, &#64;Autowired TestStreams streams) {
 *         template.send("orders", new OrderPlaced("A-1", 2490));
 *         assertThat(streams.drain("orders")).isEmpty();
 *     }
 * }
 * </pre>
 *
 * <p>The application's Lettuce connection factories are replaced, so its own Redis settings play no part.
 */
@Documented
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
public @interface AutoConfigureTestStreams {

    /** Whether retries wait as they do in production: for the configured delays and a {@code RetryAfterException}. */
    boolean backoff() default false;
}
