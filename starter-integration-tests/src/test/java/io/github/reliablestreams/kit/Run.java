package io.github.reliablestreams.kit;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Method;
import org.springframework.test.context.TestContextManager;
import org.springframework.util.ReflectionUtils;

/** One test of a class that JUnit doesn't run, taken through Spring's steps by hand. */
final class Run {

    private final TestContextManager manager;
    private final Method method = requireNonNull(ReflectionUtils.findMethod(Object.class, "toString"));
    private final Object instance;

    Run(Object instance) {
        this.instance = instance;
        this.manager = new TestContextManager(instance.getClass());
    }

    Run begin() throws Exception {
        manager.prepareTestInstance(instance);
        manager.beforeTestMethod(instance, method);
        return this;
    }

    <T> T bean(Class<T> type) {
        return manager.getTestContext().getApplicationContext().getBean(type);
    }

    void end() throws Exception {
        manager.afterTestMethod(instance, method, null);
    }

    void closeContext() {
        manager.getTestContext().markApplicationContextDirty(null);
    }
}
