package io.github.reliablestreams.internal.format;

import io.github.reliablestreams.PayloadCodec;
import java.lang.reflect.Type;
import java.util.List;
import org.springframework.core.ResolvableType;

/** Chooses the codec for a type: the first of the application's own that takes it, or else JSON. */
final class Codecs {

    private final PayloadCodec[] own;
    private final PayloadCodec json;

    Codecs(List<PayloadCodec> own, PayloadTypes types) {
        this.own = own.toArray(PayloadCodec[]::new);
        this.json = new JsonPayloadCodec(types);
    }

    PayloadCodec of(Type type) {
        for (PayloadCodec codec : own) {
            if (codec.supports(
                    type instanceof Class<?> plain
                            ? plain
                            : ResolvableType.forType(type).toClass())) {
                return codec;
            }
        }
        return json;
    }
}
