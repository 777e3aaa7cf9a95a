package io.github.reliablestreams.benchmark;

import static java.util.stream.Collectors.joining;

import java.util.EnumSet;
import java.util.List;
import org.springframework.boot.Banner;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.context.annotation.ImportCandidates;

/** All contenders share one class path, so each application names the libraries that may configure it. */
enum Library {
    OURS("io.github.reliablestreams."),
    JDBC("org.springframework.boot.jdbc.", "org.springframework.boot.transaction."),
    MODULITH("org.springframework.modulith."),
    NAMASTACK("io.namastack.");

    @SuppressWarnings("ImmutableEnumChecker") // It is a List.of.
    private final List<String> packages;

    Library(String... packages) {
        this.packages = List.of(packages);
    }

    /** Prepares a Boot application that has none of the other libraries' auto-configuration. */
    static SpringApplicationBuilder application(Class<?> source, Library... libraries) {
        EnumSet<Library> others = EnumSet.complementOf(EnumSet.copyOf(List.of(libraries)));
        String excluded =
                ImportCandidates.load(AutoConfiguration.class, source.getClassLoader()).getCandidates().stream()
                        .filter(name -> others.stream().anyMatch(library -> library.owns(name)))
                        .collect(joining(","));
        return new SpringApplicationBuilder(source)
                .bannerMode(Banner.Mode.OFF)
                .properties("spring.main.web-application-type=none", "spring.autoconfigure.exclude=" + excluded);
    }

    private boolean owns(String className) {
        return packages.stream().anyMatch(className::startsWith);
    }
}
