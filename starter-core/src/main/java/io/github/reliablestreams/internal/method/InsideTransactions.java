package io.github.reliablestreams.internal.method;

import io.github.reliablestreams.StreamListener;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.aop.support.StaticMethodMatcherPointcutAdvisor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.core.annotation.MergedAnnotations.SearchStrategy;
import org.springframework.transaction.interceptor.BeanFactoryTransactionAttributeSourceAdvisor;
import org.springframework.transaction.interceptor.TransactionAspectSupport;

/**
 * Lets the library run code between the start of a listener method's transaction and the method itself. It is an advisor
 * that comes after Spring's for transactions, and applies only where that one does. So it makes no bean a proxy.
 */
@SuppressWarnings("serial") // Proxies of listeners are not serialized.
public final class InsideTransactions extends StaticMethodMatcherPointcutAdvisor {

    @SuppressWarnings("ThreadLocalUsage") // Two application contexts may use one thread.
    private final ThreadLocal<@Nullable MethodInterceptor> next = new ThreadLocal<>();

    private final ConfigurableListableBeanFactory beans;

    private volatile List<BeanFactoryTransactionAttributeSourceAdvisor> springs = List.of();

    public InsideTransactions(ConfigurableListableBeanFactory beans) {
        this.beans = beans;
        setAdvice((MethodInterceptor) this::intercept);
        setClassFilter(type -> springsAdvisors().stream()
                .anyMatch(advisor -> advisor.getPointcut().getClassFilter().matches(type)));
    }

    @Override
    public boolean matches(Method method, Class<?> type) {
        return aspectFor(method, type).isPresent()
                && (MergedAnnotations.from(AopUtils.getMostSpecificMethod(method, type), SearchStrategy.TYPE_HIERARCHY)
                                .isPresent(StreamListener.class)
                        || Definitions.isHandlerMethod(method, type));
    }

    /** Returns what begins and ends a method's transaction, if it has one. */
    Optional<TransactionAspectSupport> aspectFor(Method method, Class<?> type) {
        for (BeanFactoryTransactionAttributeSourceAdvisor advisor : springsAdvisors()) {
            if (advisor.getPointcut().getMethodMatcher().matches(method, type)
                    && advisor.getAdvice() instanceof TransactionAspectSupport aspect) {
                return Optional.of(aspect);
            }
        }
        return Optional.empty();
    }

    /** Calls a listener method through its proxy, with an interceptor that will run inside its transaction. */
    <T extends @Nullable Object> T call(Callable<T> method, MethodInterceptor inside) throws Exception {
        next.set(inside);
        try {
            return method.call();
        } finally {
            next.remove();
        }
    }

    /** A listener method that the application calls itself, also from a listener, is left alone. */
    private @Nullable Object intercept(MethodInvocation invocation) throws Throwable {
        MethodInterceptor inside = next.get();
        if (inside == null) {
            Object result = invocation.proceed();
            // A reactive transaction calls its method later, perhaps on another thread.
            return result != null && Results.isReactive(result.getClass()) ? ReactiveTransaction.guard(result) : result;
        }
        next.set(null);
        try {
            return inside.invoke(invocation);
        } finally {
            // Advice further out, such as @Retryable, may call again.
            next.set(inside);
        }
    }

    /** Takes only advisors that exist already, since this is also asked about the beans that they are made from. */
    private List<BeanFactoryTransactionAttributeSourceAdvisor> springsAdvisors() {
        if (springs.isEmpty()) {
            Class<BeanFactoryTransactionAttributeSourceAdvisor> type =
                    BeanFactoryTransactionAttributeSourceAdvisor.class;
            springs = Arrays.stream(beans.getBeanNamesForType(type, false, false))
                    .filter(beans::containsSingleton)
                    .map(name -> beans.getBean(name, type))
                    .toList();
        }
        return springs;
    }
}
