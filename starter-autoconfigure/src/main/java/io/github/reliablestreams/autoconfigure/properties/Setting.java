package io.github.reliablestreams.autoconfigure.properties;

import java.lang.reflect.Parameter;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.beans.BeanUtils;
import org.springframework.boot.context.properties.bind.DataObjectPropertyName;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * A setting that one of the properties records declares. Its patterns match what follows the prefix, and their group 1
 * is the name of the stream or listener. That name may hold any character, dots included.
 *
 * @param owner {@code stream}, {@code listener}, or empty for a general setting
 * @param name such as {@code retry.max-delay}
 * @param asProperty matches a path such as {@code streams[order:events].maxLength}
 * @param asVariable matches a path such as {@code STREAMS_ORDER_EVENTS_MAX_LENGTH}
 */
record Setting(String owner, String name, String defaultValue, Pattern asProperty, Pattern asVariable) {

    static final List<Setting> ALL = Stream.of(
                    declaredBy(ReliableStreamsProperties.class, "", ""),
                    declaredBy(StreamProperties.class, "stream", ""),
                    declaredBy(ListenerProperties.class, "listener", ""))
            .flatMap(List::stream)
            .toList();

    /** Returns the settings of a record and of the records nested in it, without those of other owners. */
    static List<Setting> declaredBy(Class<?> type, String owner, String prefix) {
        return Arrays.stream(BeanUtils.getResolvableConstructor(type).getParameters())
                .filter(part ->
                        part.getType() != Map.class && part.getType() != ReliableStreamsProperties.Defaults.class)
                .flatMap(part -> {
                    String name = prefix + DataObjectPropertyName.toDashedForm(part.getName());
                    return part.getType().isRecord()
                            ? declaredBy(part.getType(), owner, name + ".").stream()
                            : Stream.of(of(owner, name, part));
                })
                .toList();
    }

    private static Setting of(String owner, String name, Parameter component) {
        DefaultValue declared = component.getAnnotation(DefaultValue.class);
        String defaultValue = declared == null ? "" : String.join(",", declared.value());
        boolean list = component.getType() == List.class;
        String words = name.replace("-", "[-_]?");
        String property = words.replace(".", "\\.") + (list ? "(?:\\[\\d+])?" : "");
        String variable = words.replace(".", "_*") + (list ? "(?:_\\d+_?)?" : "");
        if (!owner.isEmpty()) {
            property = "(?:defaults\\.%s|%ss(?:\\.|(?=\\[))(.+))\\.%s".formatted(owner, owner, property);
            variable = "(?:defaults_*%s|%ss_(.+))_+%s".formatted(owner, owner, variable);
        }
        return new Setting(
                owner, name, defaultValue, Pattern.compile("(?i)" + property), Pattern.compile("(?i)" + variable));
    }

    /** Returns where the setting is written when it applies to all, such as {@code defaults.stream.max-length}. */
    String path() {
        return owner.isEmpty() ? name : "defaults." + owner + "." + name;
    }

    /** Returns {@link #path} with the prefix. */
    String key() {
        return ReliableStreamsProperties.PREFIX + "." + path();
    }
}
