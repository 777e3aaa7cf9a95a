package io.github.reliablestreams.publishing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.fixture.ChildJvm;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import javax.tools.ToolProvider;

/** Java sources that a test compiles against its own class path, and runs in another JVM. */
record Program(Path classes) {

    static Program compile(Path sources, Path classes) throws IOException {
        List<String> arguments = new ArrayList<>(
                List.of("-proc:none", "-parameters", "-cp", classPath(classes), "-d", classes.toString()));
        try (Stream<Path> files = Files.walk(sources)) {
            files.map(Path::toString).filter(file -> file.endsWith(".java")).forEach(arguments::add);
        }
        ByteArrayOutputStream errors = new ByteArrayOutputStream();
        int status = ToolProvider.getSystemJavaCompiler().run(null, errors, errors, arguments.toArray(String[]::new));
        assertThat(status).as(errors.toString(UTF_8)).isZero();
        return new Program(classes);
    }

    ChildJvm run(String mainClass, List<String> jvmFlags, List<String> arguments) {
        List<String> flags = new ArrayList<>(List.of("-cp", classPath(classes)));
        flags.addAll(jvmFlags);
        List<String> all = new ArrayList<>(List.of(mainClass));
        all.addAll(arguments);
        return ChildJvm.start(flags, Program.class, all);
    }

    /** Calls the main class that the first argument names, which only the child can load. */
    public static void main(String[] args) throws ReflectiveOperationException {
        Object rest = Arrays.copyOfRange(args, 1, args.length);
        Class.forName(args[0]).getMethod("main", String[].class).invoke(null, rest);
    }

    private static String classPath(Path classes) {
        return classes + File.pathSeparator + System.getProperty("java.class.path");
    }
}
