package io.github.reliablestreams.autoconfigure.properties;

import io.github.reliablestreams.internal.config.Settings;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.BindingReflectionHintsRegistrar;
import org.springframework.aot.hint.ReflectionHints;
import org.springframework.beans.factory.aot.BeanRegistrationAotContribution;
import org.springframework.beans.factory.aot.BeanRegistrationAotProcessor;
import org.springframework.beans.factory.support.RegisteredBean;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;

/** Keeps the records that declare the properties in a native image, and the exceptions that the properties name. */
final class SettingsHints implements BeanRegistrationAotProcessor {

    @Override
    public @Nullable BeanRegistrationAotContribution processAheadOfTime(RegisteredBean bean) {
        if (bean.getBeanClass() != Settings.class) {
            return null;
        }
        ConfigurableEnvironment environment = bean.getBeanFactory().getBean(ConfigurableEnvironment.class);
        ClassLoader loader = bean.getBeanFactory().getBeanClassLoader();
        return (generation, code) -> {
            ReflectionHints hints = generation.getRuntimeHints().reflection();
            new BindingReflectionHintsRegistrar().registerReflectionHints(hints, ReliableStreamsProperties.class);
            PropertyScanner.scan(environment).stream()
                    .filter(found -> found.setting().equals("retry.non-retryable"))
                    .map(found ->
                            environment.resolvePlaceholders(found.written().text()))
                    .flatMap(names -> Arrays.stream(StringUtils.tokenizeToStringArray(names, ",")))
                    .filter(name -> ClassUtils.isPresent(name, loader))
                    .forEach(name -> hints.registerType(ClassUtils.resolveClassName(name, loader)));
        };
    }
}
