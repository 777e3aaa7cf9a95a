package io.github.reliablestreams.autoconfigure;

import java.lang.reflect.Parameter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.springframework.beans.BeanUtils;
import org.springframework.boot.context.properties.bind.DataObjectPropertyName;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * One declared property.
 *
 * @param name within its section, such as {@code retry.max-delay}
 * @param defaultValue empty when there is none
 */
record Setting(String name, String defaultValue, boolean list) {

    /** Returns the settings of a record and of the records nested in it, without those of other sections. */
    static List<Setting> declaredBy(Class<?> type, String prefix) {
        List<Setting> settings = new ArrayList<>();
        for (Parameter component : BeanUtils.getResolvableConstructor(type).getParameters()) {
            String name = prefix + DataObjectPropertyName.toDashedForm(component.getName());
            Class<?> kind = component.getType();
            if (kind == Map.class || kind == ReliableStreamsProperties.Defaults.class) {
                continue;
            }
            if (kind.isRecord()) {
                settings.addAll(declaredBy(kind, name + "."));
            } else {
                DefaultValue declared = component.getAnnotation(DefaultValue.class);
                settings.add(new Setting(name, declared == null ? "" : declared.value()[0], kind == List.class));
            }
        }
        return List.copyOf(settings);
    }
}
