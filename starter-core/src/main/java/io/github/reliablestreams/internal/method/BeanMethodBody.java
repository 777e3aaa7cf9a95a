package io.github.reliablestreams.internal.method;

import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.asm.ClassReader;
import org.springframework.asm.ClassVisitor;
import org.springframework.asm.MethodVisitor;
import org.springframework.asm.SpringAsmInfo;
import org.springframework.asm.Type;
import org.springframework.util.ClassUtils;

/**
 * Reads from the class file which classes a {@code @Bean} method may return. The alternative is to call the method,
 * which would make every lazy bean that is declared by an interface eager.
 */
final class BeanMethodBody {

    private static final int MOST_NESTED_CALLS = 3;

    private final Class<?> returnType;
    private final Set<Class<?>> results = new LinkedHashSet<>();
    private final Set<Call> followed = new HashSet<>();

    private BeanMethodBody(Class<?> returnType) {
        this.returnType = returnType;
    }

    /** Returns the subtypes of the method's return type that it constructs, or gets from the methods that it calls. */
    static Set<Class<?>> possibleResults(Method method) {
        BeanMethodBody body = new BeanMethodBody(method.getReturnType());
        body.follow(method.getDeclaringClass(), method.getName(), 0);
        return body.results;
    }

    private void follow(Class<?> owner, String method, int depth) {
        for (Call call : calls(owner, method)) {
            try {
                Class<?> result = ClassUtils.forName(call.result(), owner.getClassLoader());
                if (returnType.isAssignableFrom(result)) {
                    results.add(result);
                    if (!call.method().equals("<init>") && depth < MOST_NESTED_CALLS && followed.add(call)) {
                        follow(ClassUtils.forName(call.owner(), owner.getClassLoader()), call.method(), depth + 1);
                    }
                }
            } catch (ClassNotFoundException | LinkageError ignored) {
                // The method uses an optional library that is absent, so it can't return one of its classes.
            }
        }
    }

    private static List<Call> calls(Class<?> type, String method) {
        List<Call> calls = new ArrayList<>();
        MethodVisitor noteCalls = new MethodVisitor(SpringAsmInfo.ASM_VERSION) {
            @Override
            public void visitMethodInsn(int opcode, String owner, String name, String descriptor, boolean onInterface) {
                String called = Type.getObjectType(owner).getClassName();
                if (!called.startsWith("java.")) {
                    calls.add(new Call(
                            called,
                            name,
                            name.equals("<init>")
                                    ? called
                                    : Type.getReturnType(descriptor).getClassName()));
                }
            }
        };
        ClassVisitor findMethod = new ClassVisitor(SpringAsmInfo.ASM_VERSION) {
            @Override
            public @Nullable MethodVisitor visitMethod(
                    int access,
                    String name,
                    String descriptor,
                    @Nullable String signature,
                    String @Nullable [] thrown) {
                return name.equals(method) ? noteCalls : null;
            }
        };
        try (InputStream classFile = type.getResourceAsStream(ClassUtils.getClassFileName(type))) {
            new ClassReader(classFile).accept(findMethod, ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES);
        } catch (IOException noClassFile) {
            return List.of();
        }
        return calls;
    }

    private record Call(String owner, String method, String result) {}
}
