package io.github.reliablestreams.autoconfigure;

import static io.github.reliablestreams.autoconfigure.PropertyNames.canonical;
import static io.github.reliablestreams.autoconfigure.ReliableStreamsProperties.PREFIX;
import static java.util.Comparator.comparingInt;
import static java.util.stream.Collectors.joining;

import io.github.reliablestreams.internal.config.ConfigurationException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Explains a property that doesn't exist, and guesses which one was meant. */
final class UnknownProperty {

    private static final Pattern CONNECTION =
            Pattern.compile("(?i).*(password|secret|token|credentials|username|url|uri|host|\\bport|database)");

    /** Attributes of the annotation that are easily taken for properties. */
    private static final Pattern ATTRIBUTE = Pattern.compile(
            "(?i)(defaults|listeners|streams).*\\.(ordered|broadcast|batch|group|idempotency[-_.]?key)");

    private record Guess(Section section, Setting setting, int distance) {}

    private UnknownProperty() {}

    /** Returns the error for a property, given what follows the prefix with its words separated by dots. */
    static ConfigurationException refuse(Written written, String path) {
        if (CONNECTION.matcher(path).matches()) {
            // The value may be, or hold, a password.
            Written masked = new Written(written.name(), "******", written.origin(), written.rank());
            return new ConfigurationException(
                    masked.describe() + " is not a known property.",
                    "The connection is the application's own. Set it under spring.data.redis.");
        }
        return new ConfigurationException(written.describe() + " is not a known property.", fix(written, path));
    }

    /** Returns whether two words differ by no more than a slip of the fingers. */
    static boolean resembles(String written, String known) {
        return distance(canonical(written), canonical(known)) <= 2;
    }

    private static String fix(Written written, String path) {
        Section section = PropertyNames.sectionOf(path);
        String rest = path.replaceFirst("^[^.\\[]*", "");
        if (section != null
                && PropertyNames.parse(path + ":" + written.text().split("\\s*[=\\s]", 2)[0])
                        .isPresent()) {
            return "In a .properties file a colon ends the key, so write each colon in a name as '\\:'.";
        }
        int colon = written.text().indexOf(':');
        if (colon > 0
                && PropertyNames.parse(path + "." + written.text().substring(0, colon))
                        .isPresent()) {
            return "In YAML, put an ordinary space after the colon.";
        }
        if (ATTRIBUTE.matcher(path).matches()) {
            return "Remove it, and set the attribute of that name on the method's @StreamListener.";
        }
        for (Section map : Section.NAMED) {
            if (section == null
                    && resembles(path.substring(0, path.length() - rest.length()), map.map())
                    && PropertyNames.parse(map.map() + rest).isPresent()) {
                return "Did you mean %s.%s%s?".formatted(PREFIX, map.map(), rest);
            }
        }
        List<String> words = List.of(path.replaceFirst("\\[\\d+]$", "").split("\\.", -1));
        Optional<Guess> guess = guess(words, section == null ? List.of(Section.values()) : Section.NAMED);
        if (section == null) {
            return guess.map(best -> "Did you mean %s?".formatted(best.section().property(best.setting())))
                    .orElseGet(() -> "Remove it, or use one of: %s, %s."
                            .formatted(
                                    names(Section.GENERAL),
                                    "defaults.stream.*, defaults.listener.*, streams.<name>.*, listeners.<id>.*"));
        }
        if (guess.isEmpty()) {
            String heading =
                    written.text().isEmpty() ? " Write a name that has a dot and no settings in brackets." : "";
            return "Under %s.%s.<name>, use one of: %s.%s".formatted(PREFIX, section.map(), names(section), heading);
        }
        Guess best = guess.get();
        String setting = best.setting().name();
        if (best.section() != section) {
            return "A %s has no such setting. Did you mean %s.%s.<name>.%s?"
                    .formatted(section.noun(), PREFIX, best.section().map(), setting);
        }
        if (canonical(rest).equals(canonical(setting))) {
            return "Did you mean %s, or %s.%s.<name>.%s?"
                    .formatted(section.property(best.setting()), PREFIX, section.map(), setting);
        }
        return "Did you mean %s?".formatted(setting);
    }

    private static Optional<Guess> guess(List<String> words, List<Section> sections) {
        return sections.stream()
                .flatMap(section -> section.settings().stream().flatMap(setting -> guesses(words, section, setting)))
                .min(comparingInt(Guess::distance)
                        .thenComparing(guess -> -guess.setting().name().length()));
    }

    /** Compares each ending of the path with the setting, with and without its group. */
    private static Stream<Guess> guesses(List<String> words, Section section, Setting setting) {
        String leaf = setting.name().substring(setting.name().lastIndexOf('.') + 1);
        return IntStream.range(0, words.size())
                .mapToObj(from -> canonical(String.join("", words.subList(from, words.size()))))
                .flatMap(ending -> Stream.of(canonical(setting.name()), canonical(leaf))
                        .filter(known -> distance(ending, known) <= Math.max(2, known.length() / 3))
                        .map(known -> new Guess(section, setting, distance(ending, known))));
    }

    private static String names(Section section) {
        return section.settings().stream().map(Setting::name).collect(joining(", "));
    }

    /** Returns the Levenshtein distance. */
    private static int distance(String from, String to) {
        int[] row = IntStream.rangeClosed(0, to.length()).toArray();
        for (int i = 0; i < from.length(); i++) {
            int diagonal = row[0]++;
            for (int j = 1; j <= to.length(); j++) {
                int replaced = diagonal + (from.charAt(i) == to.charAt(j - 1) ? 0 : 1);
                diagonal = row[j];
                row[j] = Math.min(replaced, Math.min(row[j], row[j - 1]) + 1);
            }
        }
        return row[to.length()];
    }
}
