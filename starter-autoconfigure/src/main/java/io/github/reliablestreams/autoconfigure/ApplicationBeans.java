package io.github.reliablestreams.autoconfigure;

import io.github.reliablestreams.PayloadCodec;
import io.github.reliablestreams.internal.config.ConfigurationException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.beans.factory.NoUniqueBeanDefinitionException;
import org.springframework.beans.factory.ObjectProvider;

/** Takes the bean that Spring would inject, and says what to do where Spring can't choose. */
final class ApplicationBeans {

    private static final Log log = LogFactory.getLog(ApplicationBeans.class);

    private ApplicationBeans() {}

    /** For a bean that messages depend on, so that a tie stops start-up. */
    static <T> Optional<T> choose(ObjectProvider<T> provider) {
        try {
            return Optional.ofNullable(provider.getIfAvailable());
        } catch (NoUniqueBeanDefinitionException tie) {
            throw new ConfigurationException(problem(tie), "Mark that one, and no other, @Primary.", tie);
        }
    }

    /** Returns the codecs that take only some types, in their order, and then the one that takes every type. */
    static List<PayloadCodec> codecs(ObjectProvider<PayloadCodec> provider) {
        List<PayloadCodec> codecs = new ArrayList<>();
        List<PayloadCodec> general = new ArrayList<>();
        provider.orderedStream().forEach(codec -> (codec.supports(Object.class) ? general : codecs).add(codec));
        if (general.size() > 1) {
            general.retainAll(choose(provider).stream().toList());
            if (general.isEmpty()) {
                throw new ConfigurationException(
                        "The application has several PayloadCodec beans that take every type, and the one that is"
                                + " @Primary is not among them.",
                        "Mark one of those @Primary instead, or have each say in supports() which types it takes.");
            }
        }
        codecs.addAll(general);
        return codecs;
    }

    /** For a bean that only observes, so that a tie is logged with what is done instead. */
    static <T> Optional<T> chooseOrWarn(ObjectProvider<T> provider, String instead) {
        try {
            return Optional.ofNullable(provider.getIfAvailable());
        } catch (NoUniqueBeanDefinitionException tie) {
            log.warn(problem(tie) + " " + instead + " until you mark one @Primary.");
            return Optional.empty();
        }
    }

    private static String problem(NoUniqueBeanDefinitionException tie) {
        Class<?> type = tie.getBeanType();
        return "The application has several " + (type == null ? "such" : type.getSimpleName()) + " beans, "
                + Objects.requireNonNullElse(tie.getBeanNamesFound(), "all of them primary")
                + ", and Reliable Streams can't tell which to use.";
    }
}
