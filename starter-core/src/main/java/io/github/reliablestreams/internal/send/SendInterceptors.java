package io.github.reliablestreams.internal.send;

import io.github.reliablestreams.OutgoingMessage;
import io.github.reliablestreams.SendInterceptor;
import io.github.reliablestreams.internal.format.NotSent;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.springframework.util.function.SingletonSupplier;

/** The application's send interceptors. They are looked up at the first send, since they may need the template. */
public final class SendInterceptors {

    private final SingletonSupplier<SendInterceptor[]> interceptors;

    public SendInterceptors(Supplier<List<SendInterceptor>> lookup) {
        this.interceptors = SingletonSupplier.of(() -> lookup.get().toArray(SendInterceptor[]::new));
    }

    OutgoingMessage apply(String stream, OutgoingMessage message) {
        OutgoingMessage result = message;
        for (SendInterceptor interceptor : interceptors.obtain()) {
            try {
                result = Objects.requireNonNull(
                        interceptor.intercept(stream, result), "it returned null; return the message to send");
            } catch (RuntimeException failure) {
                throw NotSent.because(
                        stream, "the interceptor " + interceptor.getClass().getName() + " failed: " + failure, failure);
            }
        }
        return result;
    }
}
