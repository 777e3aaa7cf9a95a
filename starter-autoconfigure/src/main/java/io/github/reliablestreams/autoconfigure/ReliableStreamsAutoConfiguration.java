package io.github.reliablestreams.autoconfigure;

import io.github.reliablestreams.DeliveryInterceptor;
import io.github.reliablestreams.PayloadCodec;
import io.github.reliablestreams.SendInterceptor;
import io.github.reliablestreams.StreamTemplate;
import io.github.reliablestreams.autoconfigure.connection.ServerChoice;
import io.github.reliablestreams.autoconfigure.properties.EnvironmentSettings;
import io.github.reliablestreams.internal.client.StreamServer;
import io.github.reliablestreams.internal.config.ConfigurationException;
import io.github.reliablestreams.internal.config.Settings;
import io.github.reliablestreams.internal.container.ListenerContainer;
import io.github.reliablestreams.internal.container.Listeners;
import io.github.reliablestreams.internal.container.RecordSubscriptions;
import io.github.reliablestreams.internal.format.Formats;
import io.github.reliablestreams.internal.listener.Engine;
import io.github.reliablestreams.internal.method.Definitions;
import io.github.reliablestreams.internal.method.Inbox;
import io.github.reliablestreams.internal.method.InsideTransactions;
import io.github.reliablestreams.internal.method.ListenerScanner;
import io.github.reliablestreams.internal.method.SubscriptionFactory;
import io.github.reliablestreams.internal.method.TransactionalMethods;
import io.github.reliablestreams.internal.observe.Meters;
import io.github.reliablestreams.internal.observe.Tracing;
import io.github.reliablestreams.internal.runtime.Scheduler;
import io.github.reliablestreams.internal.runtime.SharedThreads;
import io.github.reliablestreams.internal.send.AfterCommit;
import io.github.reliablestreams.internal.send.DefaultStreamTemplate;
import io.github.reliablestreams.internal.send.Outbox;
import io.github.reliablestreams.internal.send.SendInterceptors;
import io.github.reliablestreams.internal.send.Sender;
import io.github.reliablestreams.internal.send.Transactions;
import io.github.reliablestreams.internal.store.Redis;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Metrics;
import jakarta.validation.Validator;
import java.util.Optional;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.availability.AvailabilityChangeEvent;
import org.springframework.boot.availability.ReadinessState;
import org.springframework.boot.data.redis.autoconfigure.DataRedisAutoConfiguration;
import org.springframework.boot.jackson.autoconfigure.JacksonAutoConfiguration;
import org.springframework.boot.thread.Threading;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationListener;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Fallback;
import org.springframework.context.annotation.Role;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.Environment;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.transaction.ReactiveTransactionManager;
import org.springframework.util.ClassUtils;
import org.springframework.validation.SmartValidator;
import org.springframework.validation.beanvalidation.SpringValidatorAdapter;
import tools.jackson.databind.json.JsonMapper;

/** Sets up {@link StreamTemplate}, the listener container, and the application's {@code @StreamListener} methods. */
@AutoConfiguration(
        after = {DataRedisAutoConfiguration.class, JacksonAutoConfiguration.class},
        afterName = "org.springframework.boot.transaction.autoconfigure.TransactionAutoConfiguration")
@Conditional(UnlessDisabled.class)
public final class ReliableStreamsAutoConfiguration {

    @Bean
    Settings reliableStreamsSettings(ConfigurableEnvironment environment) {
        return EnvironmentSettings.from(environment);
    }

    /** Spring Boot must not take it for the application's {@code Executor}, or for Micrometer's {@code Clock}. */
    @Bean(defaultCandidate = false)
    @Own
    Scheduler reliableStreamsScheduler() {
        return new SharedThreads();
    }

    @Bean
    StreamServer reliableStreamsServer(
            Settings settings, ObjectProvider<RedisConnectionFactory> factories, ApplicationContext context) {
        if (!ClassUtils.isPresent("io.lettuce.core.RedisClient", context.getClassLoader())) {
            throw new ConfigurationException(
                    "Reliable Streams connects with Lettuce, but lettuce-core is not on the class path.",
                    "Don't exclude it from this starter. The application's own beans stay on Jedis or Redisson.");
        }
        return new ServerChoice(factories, context).choose(settings.server());
    }

    @Bean
    Redis reliableStreamsRedis(StreamServer server, Settings settings, @Own Scheduler scheduler) {
        return new Redis(server, settings, scheduler);
    }

    @Bean
    Formats reliableStreamsFormats(
            ConfigurableListableBeanFactory beans,
            ObjectProvider<JsonMapper> mapper,
            ObjectProvider<PayloadCodec> codecs) {
        return new Formats(Mappers.choose(beans, mapper), ApplicationBeans.codecs(codecs));
    }

    @Bean
    Meters reliableStreamsMeters(ObjectProvider<MeterRegistry> registry) {
        return new Meters(() -> ApplicationBeans.chooseOrWarn(registry, "Its meters go to the global registry")
                .orElse(Metrics.globalRegistry));
    }

    @Bean
    Tracing reliableStreamsTracing(@Own Scheduler scheduler) {
        return new Tracing(scheduler);
    }

    @Bean
    Sender reliableStreamsSender(Redis redis, Settings settings, Formats formats, Meters meters) {
        return new Sender(redis, settings, formats, meters);
    }

    @Bean
    static Transactions reliableStreamsTransactions() {
        return new Transactions();
    }

    /** It has the same order as Spring's advisor for transactions, and comes after that by being declared later. */
    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static InsideTransactions reliableStreamsTransactionAdvisor(ConfigurableListableBeanFactory beans) {
        return new InsideTransactions(beans);
    }

    @Bean
    SendInterceptors reliableStreamsSendInterceptors(ObjectProvider<SendInterceptor> interceptors) {
        return new SendInterceptors(() -> interceptors.orderedStream().toList());
    }

    @Bean
    @ConditionalOnMissingBean
    StreamTemplate streamTemplate(
            ConfigurableListableBeanFactory beans,
            Settings settings,
            Sender sender,
            Transactions transactions,
            ObjectProvider<Outbox> outbox,
            SendInterceptors interceptors,
            Tracing tracing) {
        AfterCommit afterCommit = new AfterCommit(
                sender,
                transactions,
                () -> settings.database().outbox()
                        ? Optional.of(outbox.getIfAvailable(() -> Outbox.WITHOUT_JDBC))
                        : Optional.empty(),
                () -> BeanFactoryUtils.beanNamesForTypeIncludingAncestors(beans, ReactiveTransactionManager.class)
                                .length
                        > 0);
        return new DefaultStreamTemplate(sender, afterCommit, interceptors, tracing);
    }

    @Bean
    Listeners streamListenerRegistry(
            ConfigurableListableBeanFactory beans,
            Environment environment,
            Redis redis,
            Sender sender,
            Meters meters,
            SubscriptionFactory subscriptions) {
        return new Listeners(
                new Engine(redis, sender, meters, Threading.VIRTUAL.isActive(environment)),
                new Definitions(beans, environment, subscriptions)::subscriptions);
    }

    @Bean(OwnContainersFirst.AUTO_CONFIGURED)
    @Fallback
    ListenerContainer reliableStreamsListenerContainer(
            Listeners listeners,
            Settings settings,
            Formats formats,
            Tracing tracing,
            ObjectProvider<DeliveryInterceptor> interceptors,
            StreamServer server) {
        RecordSubscriptions subscriptions = new RecordSubscriptions(
                settings, formats, tracing, () -> interceptors.orderedStream().toList());
        return new ListenerContainer(listeners, subscriptions, server);
    }

    @Bean
    static OwnContainersFirst reliableStreamsOwnContainersFirst() {
        return new OwnContainersFirst();
    }

    /** Waits until the application is ready, because its runners may still register listeners. */
    @Bean
    ApplicationListener<AvailabilityChangeEvent<?>> reliableStreamsUnknownListenerWarning(
            Settings settings, Listeners listeners) {
        return event -> {
            if (event.getState() == ReadinessState.ACCEPTING_TRAFFIC) {
                settings.warnOfUnknownListeners(listeners.ids());
            }
        };
    }

    @Bean
    ListenerScanner reliableStreamsListenerScanner(
            ConfigurableListableBeanFactory beans,
            Environment environment,
            SubscriptionFactory subscriptions,
            Listeners listeners) {
        return new ListenerScanner(beans, environment, subscriptions, listeners);
    }

    @Bean
    SubscriptionFactory reliableStreamsSubscriptionFactory(
            ConfigurableListableBeanFactory beans,
            Settings settings,
            Formats formats,
            Tracing tracing,
            ObjectProvider<DeliveryInterceptor> interceptors,
            ObjectProvider<PayloadValidator> validator,
            InsideTransactions advisor,
            ObjectProvider<Inbox> inbox,
            @Own Scheduler scheduler) {
        TransactionalMethods transactions = new TransactionalMethods(
                beans,
                advisor,
                () -> settings.database().inbox()
                        ? Optional.of(inbox.getIfAvailable(() -> Inbox.WITHOUT_JDBC))
                        : Optional.empty(),
                scheduler);
        return new SubscriptionFactory(
                settings,
                formats,
                tracing,
                () -> interceptors.orderedStream().toList(),
                () -> validator.stream().findFirst().flatMap(PayloadValidator::find),
                transactions);
    }

    /** Looks the validator up only when a listener asks for validation, as creating one is slow. */
    interface PayloadValidator {
        Optional<SmartValidator> find();
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(Validator.class)
    static class Validation {

        @Bean
        PayloadValidator reliableStreamsPayloadValidator(ObjectProvider<Validator> validator) {
            return () -> ApplicationBeans.choose(validator).map(SpringValidatorAdapter::new);
        }
    }
}
