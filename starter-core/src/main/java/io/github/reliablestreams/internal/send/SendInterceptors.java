package io.github.reliablestreams.internal.send;

import io.github.reliablestreams.OutgoingMessage;
import io.github.reliablestreams.SendInterceptor;
import io.github.reliablestreams.internal.format.NotSent;
import java.util.List;
import java.util.function.Supplier;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.util.function.SingletonSupplier;

/** The application's send interceptors. They are looked up as late as can be, since they may need the template. */
public final class SendInterceptors implements SmartInitializingSingleton {

    private final SingletonSupplier<SendInterceptor[]> interceptors;

    public SendInterceptors(Supplier<List<SendInterceptor>> lookup) {
        this.interceptors = SingletonSupplier.of(() -> lookup.get().toArray(SendInterceptor[]::new));
    }

    OutgoingMessage apply(String stream, OutgoingMessage message) {
        try {
            OutgoingMessage result = message;
            for (SendInterceptor interceptor : interceptors.obtain()) {
                result = interceptor.intercept(stream, result);
                if (result == null) {
                    throw new NullPointerException(
                            interceptor.getClass().getName() + " returned null; return the message to send");
                }
            }
            return result;
        } catch (RuntimeException failure) {
            throw NotSent.because(stream, "a SendInterceptor failed: " + failure, failure);
        }
    }

    /** At shutdown the beans can't be looked up any more, and a bean that is being destroyed may send. */
    @Override
    public void afterSingletonsInstantiated() {
        interceptors.obtain();
    }
}
