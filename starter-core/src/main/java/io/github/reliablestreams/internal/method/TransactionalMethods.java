package io.github.reliablestreams.internal.method;

import static java.util.Objects.requireNonNull;

import io.github.reliablestreams.internal.config.ListenerSettings;
import io.github.reliablestreams.internal.delivery.Call;
import io.github.reliablestreams.internal.observe.LogBudget;
import io.micrometer.core.instrument.Clock;
import java.lang.reflect.Modifier;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.BeansException;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.transaction.ReactiveTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionManager;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.interceptor.TransactionAspectSupport;
import org.springframework.transaction.interceptor.TransactionAttribute;

/** Works out at start-up whether a listener method has a transaction, and where its idempotency keys are recorded. */
public final class TransactionalMethods {

    private static final Set<Integer> BEGINS_A_TRANSACTION = Set.of(
            TransactionDefinition.PROPAGATION_REQUIRED,
            TransactionDefinition.PROPAGATION_REQUIRES_NEW,
            TransactionDefinition.PROPAGATION_NESTED,
            // An interceptor has begun it.
            TransactionDefinition.PROPAGATION_MANDATORY);

    private static final Caller DIRECT =
            (call, arguments, method) -> method.invoke(arguments.forCall(call.messages(), call));

    private final BeanFactory beans;
    private final InsideTransactions advisor;
    private final Supplier<Optional<Inbox>> inbox;
    private final LogBudget waitLog;

    /** The supplier gives no inbox if that is turned off. */
    public TransactionalMethods(
            BeanFactory beans, InsideTransactions advisor, Supplier<Optional<Inbox>> inbox, Clock clock) {
        this.beans = beans;
        this.advisor = advisor;
        this.inbox = inbox;
        this.waitLog = new LogBudget(clock, ListenerTransaction.log, "waits for an idempotency key in the database");
    }

    Caller callerFor(ListenerMethod listener, ListenerSettings settings, String keyPrefix) {
        TransactionAspectSupport aspect =
                advisor.aspectFor(listener.method(), listener.beanType()).orElse(null);
        if (aspect == null
                || !AopUtils.isAopProxy(listener.bean())
                || Modifier.isStatic(listener.method().getModifiers())) {
            if (AnnotatedElementUtils.hasAnnotation(listener.method(), Transactional.class)) {
                warnOfNoInbox(
                        listener,
                        "no proxy begins its transaction",
                        "Use @EnableTransactionManagement's default mode.");
            }
            return DIRECT;
        }
        TransactionAttribute attribute = requireNonNull(requireNonNull(aspect.getTransactionAttributeSource())
                .getTransactionAttribute(listener.method(), listener.beanType()));
        if (Results.isReactive(listener.method())) {
            return reactiveCaller(listener, aspect, attribute);
        }
        return new ListenerTransaction(
                listener,
                advisor,
                attribute,
                inboxFor(listener, aspect, attribute),
                keyPrefix,
                settings.idempotencyTtl(),
                waitLog);
    }

    private Caller reactiveCaller(
            ListenerMethod listener, TransactionAspectSupport aspect, TransactionAttribute attribute) {
        if (!BEGINS_A_TRANSACTION.contains(attribute.getPropagationBehavior())) {
            return DIRECT;
        }
        TransactionManager manager = managerOf(listener, aspect, attribute);
        if (!(manager instanceof ReactiveTransactionManager)) {
            throw listener.invalid(
                    "is reactive or suspends, but its " + manager.getClass().getSimpleName()
                            + " is not reactive, and would commit before the work is done.",
                    "Name a ReactiveTransactionManager in @Transactional. For JDBC or JPA, make it a plain method that"
                            + " returns void.");
        }
        if (attribute.isReadOnly()) {
            return DIRECT;
        }
        warnOfNoInbox(listener, "its transaction is reactive", "Use a JDBC or JPA transaction, and return void.");
        return new ReactiveTransaction(attribute);
    }

    private Inbox.@Nullable Table inboxFor(
            ListenerMethod listener, TransactionAspectSupport aspect, TransactionAttribute attribute) {
        if (!wantsInbox(listener)
                || attribute.isReadOnly()
                || !BEGINS_A_TRANSACTION.contains(attribute.getPropagationBehavior())) {
            return null;
        }
        if (CompletionStage.class.isAssignableFrom(listener.method().getReturnType())) {
            // A key that commits before the work is done would turn the retry of a failure into a duplicate.
            warnOfNoInbox(listener, "its transaction ends before its CompletionStage does", "Return void.");
            return null;
        }
        return inbox.get()
                .orElseThrow()
                .tableFor(
                        managerOf(listener, aspect, attribute), (reason, fix) -> warnOfNoInbox(listener, reason, fix));
    }

    private TransactionManager managerOf(
            ListenerMethod listener, TransactionAspectSupport aspect, TransactionAttribute attribute) {
        try {
            return new ManagerChoice(beans, aspect).choose(attribute, listener.beanType());
        } catch (BeansException unclear) {
            throw listener.invalid(
                    "is transactional, but its transaction manager can't be found: " + unclear.getMessage() + ".",
                    "Name the manager's bean in @Transactional.");
        }
    }

    private boolean wantsInbox(ListenerMethod listener) {
        return listener.idempotencyKey().isPresent() && inbox.get().isPresent();
    }

    private void warnOfNoInbox(ListenerMethod listener, String reason, String fix) {
        if (wantsInbox(listener)) {
            listener.warn(
                    "keeps its idempotency keys in Redis alone, since " + reason
                            + ". A crash just after its commit can repeat its work.",
                    fix);
        }
    }

    /** Calls a listener method, along with whatever belongs inside its transaction. */
    interface Caller {
        @Nullable
        Object call(Call call, Arguments arguments, Invoker method) throws Exception;
    }

    /** Reaches the protected method by which Spring chooses a method's transaction manager. */
    private static final class ManagerChoice extends TransactionAspectSupport {

        ManagerChoice(BeanFactory beans, TransactionAspectSupport original) {
            setBeanFactory(beans);
            setTransactionManager(original.getTransactionManager());
        }

        TransactionManager choose(TransactionAttribute attribute, Class<?> beanType) {
            return requireNonNull(determineTransactionManager(attribute, beanType));
        }
    }
}
