package io.github.reliablestreams.internal.method;

import java.lang.invoke.MethodType;
import java.lang.invoke.SerializedLambda;
import java.lang.reflect.InaccessibleObjectException;
import java.lang.reflect.Method;

/** Looks behind a serializable method reference. Java lets one that returns a value stand for a void method. */
final class MethodReferences {

    private MethodReferences() {}

    /** Returns what the method behind a handler returns, or {@code void} if that can't be seen. */
    static Class<?> returnTypeOf(Object handler) {
        try {
            Method describe = handler.getClass().getDeclaredMethod("writeReplace");
            describe.setAccessible(true);
            return describe.invoke(handler) instanceof SerializedLambda lambda
                    ? MethodType.fromMethodDescriptorString(
                                    lambda.getImplMethodSignature(),
                                    handler.getClass().getClassLoader())
                            .returnType()
                    : void.class;
        } catch (ReflectiveOperationException | InaccessibleObjectException notALambdaOrHidden) {
            return void.class;
        }
    }
}
