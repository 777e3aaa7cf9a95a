package io.github.reliablestreams.autoconfigure;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Finds what a property's name refers to. A stream's name may hold any character, dots included, so the setting is
 * matched from the end and what is left is the name.
 */
final class PropertyNames {

    private static final Pattern MAP_ENTRY = Pattern.compile("([A-Za-z]+)(?:\\.|(?=\\[))(.+)");
    private static final Pattern INDEX = Pattern.compile("\\[\\d+]$");
    private static final Pattern VARIABLE_INDEX = Pattern.compile("_\\d+_?$");

    private PropertyNames() {}

    /** Returns the letters and digits in lower case, which is all that an environment variable keeps of a name. */
    static String canonical(String name) {
        StringBuilder kept = new StringBuilder(name.length());
        name.codePoints().filter(Character::isLetterOrDigit).forEach(kept::appendCodePoint);
        return kept.toString().toLowerCase(Locale.ROOT);
    }

    /** Reads what follows {@code reliable-streams.}, such as {@code streams[order:events].maxLength}. */
    static Optional<Target> parse(String path) {
        String unindexed = INDEX.matcher(path).replaceFirst("");
        boolean indexed = !unindexed.equals(path);
        for (Section section : Section.values()) {
            for (Setting setting : section.settings()) {
                if (relaxed(section.path(setting)).equals(relaxed(unindexed)) && (setting.list() || !indexed)) {
                    return Optional.of(new Target(section, null, setting));
                }
            }
        }
        Section section = sectionOf(path);
        if (section == null) {
            return Optional.empty();
        }
        String entry = entryOf(unindexed);
        for (int dot = entry.lastIndexOf('.'); dot > 0; dot = entry.lastIndexOf('.', dot - 1)) {
            String tail = relaxed(entry.substring(dot + 1));
            for (Setting setting : section.settings()) {
                if (relaxed(setting.name()).equals(tail) && (setting.list() || !indexed)) {
                    return unbracket(entry.substring(0, dot)).map(name -> new Target(section, name, setting));
                }
            }
        }
        return Optional.empty();
    }

    /** Reads a path that has no value as a heading with nothing under it, such as {@code streams.orders}. */
    static Optional<Target> parseHeading(String path) {
        String heading = path.isEmpty() ? "" : relaxed(path) + ".";
        for (Section section : Section.values()) {
            if (heading.equals(section.map() + ".")
                    || section.settings().stream()
                            .anyMatch(setting -> relaxed(section.path(setting)).startsWith(heading))) {
                return Optional.of(new Target(section, null, null));
            }
        }
        Section section = sectionOf(path);
        if (section == null) {
            return Optional.empty();
        }
        String entry = entryOf(path);
        int dot = entry.lastIndexOf('.');
        String group = relaxed(entry.substring(dot + 1)) + ".";
        if (dot > 0 && section.settings().stream().anyMatch(s -> s.name().startsWith(group))) {
            entry = entry.substring(0, dot);
        } else if (dot > 0 && !entry.endsWith("]")) {
            // As likely a misspelt setting, left empty, as a name with a dot.
            return Optional.empty();
        }
        return unbracket(entry).map(name -> new Target(section, name, null));
    }

    /**
     * Reads what follows {@code RELIABLE_STREAMS_}, with names in their canonical form. There can be several readings:
     * {@code LISTENERS_A_FOREIGN_LEASE} is first the foreign lease of {@code a}, then the lease of {@code a-foreign}.
     */
    static List<Target> parseVariable(String path) {
        String unindexed = VARIABLE_INDEX.matcher(path).replaceFirst("");
        boolean indexed = !unindexed.equals(path);
        List<String> words = Arrays.asList(unindexed.split("_", -1));
        List<Target> readings = new ArrayList<>();
        for (Section section : Section.values()) {
            List<Setting> settings = section.settings().stream()
                    .filter(setting -> setting.list() || !indexed)
                    .toList();
            for (Setting setting : settings) {
                if (canonical(section.path(setting)).equals(canonical(unindexed))) {
                    return List.of(new Target(section, null, setting));
                }
            }
            if (Section.NAMED.contains(section) && section.map().equalsIgnoreCase(words.get(0))) {
                for (int split = 2; split < words.size(); split++) {
                    String name = canonical(String.join("", words.subList(1, split)));
                    String tail = canonical(String.join("", words.subList(split, words.size())));
                    settings.stream()
                            .filter(setting ->
                                    !name.isEmpty() && canonical(setting.name()).equals(tail))
                            .forEach(setting -> readings.add(new Target(section, name, setting)));
                }
            }
        }
        return readings.stream().distinct().toList();
    }

    /** Returns the section whose map the path leads into, if any. */
    static @Nullable Section sectionOf(String path) {
        Matcher entry = MAP_ENTRY.matcher(path);
        for (Section section : Section.NAMED) {
            if (entry.matches() && section.map().equalsIgnoreCase(entry.group(1))) {
                return section;
            }
        }
        return null;
    }

    private static String entryOf(String path) {
        return MAP_ENTRY.matcher(path).replaceFirst("$2");
    }

    private static Optional<String> unbracket(String name) {
        if (!name.startsWith("[")) {
            return Optional.of(name).filter(plain -> !plain.isEmpty());
        }
        // YAML takes an unquoted [name] for a list, which Spring then puts in a second pair of brackets.
        return name.endsWith("]") ? unbracket(name.substring(1, name.length() - 1)) : Optional.empty();
    }

    private static String relaxed(String path) {
        return path.replace("-", "").replace("_", "").toLowerCase(Locale.ROOT);
    }
}
