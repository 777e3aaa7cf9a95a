package io.github.reliablestreams.publishing;

import io.github.reliablestreams.fixture.App;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.test.util.ReflectionTestUtils;
import org.springframework.util.ClassUtils;

/** Code from the manual that has no imports, compiled and loaded into this JVM. */
record Recipe(URLClassLoader loader) implements AutoCloseable {

    private static final String IMPORTS = Stream.of(
                    "io.github.reliablestreams",
                    "com.google.protobuf",
                    "java.lang.reflect",
                    "java.util",
                    "org.springframework.beans.factory.annotation",
                    "org.springframework.context.annotation",
                    "org.springframework.jdbc.core",
                    "org.springframework.stereotype",
                    "org.springframework.transaction.annotation")
            .map("import %s.*;"::formatted)
            .collect(Collectors.joining("", "package com.example;", """
                    import java.lang.reflect.Type;
                    import java.time.Duration;
                    import org.springframework.beans.factory.annotation.Value;
                    import org.springframework.stereotype.Service;
                    """));

    static Recipe compile(Path folder, String... blocks) throws IOException {
        Files.writeString(folder.resolve("Recipes.java"), IMPORTS + String.join("", blocks));
        Program.compile(folder, folder);
        return new Recipe(new URLClassLoader(new URL[] {folder.toUri().toURL()}, Recipe.class.getClassLoader()));
    }

    Class<?> type(String name) {
        return ClassUtils.resolveClassName("com.example." + name, loader);
    }

    /** Starts an application that has these classes as components. */
    App start(App.Builder app, String... names) {
        app.with(Stream.of(names).map(this::type).toArray());
        Thread thread = Thread.currentThread();
        ClassLoader previous = thread.getContextClassLoader();
        thread.setContextClassLoader(loader);
        try {
            return app.start();
        } finally {
            thread.setContextClassLoader(previous);
        }
    }

    void call(App app, String bean, String method, Object... arguments) {
        ReflectionTestUtils.invokeMethod(app.context().getBean(type(bean)), method, arguments);
    }

    @Override
    public void close() throws IOException {
        loader.close();
    }
}
