package io.github.reliablestreams.autoconfigure.endpoint;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.core.io.ByteArrayResource;
import org.springframework.core.io.ClassPathResource;
import org.springframework.core.io.Resource;
import org.springframework.util.MimeType;
import org.springframework.util.StringUtils;

/** The dashboard's files. They lie outside Boot's static folders, so only the endpoint serves them. */
final class Page {

    static final String PATH = "dashboard";

    private static final String FOLDER = "io/github/reliablestreams/autoconfigure/endpoint/dashboard/";
    private static final Pattern NAME = Pattern.compile("[a-z-]+\\.(js|css|svg)");
    private static final Map<String, String> TYPES =
            Map.of("html", "text/html", "js", "text/javascript", "css", "text/css", "svg", "image/svg+xml");

    private Page() {}

    static WebEndpointResponse<Resource> html() {
        return serve("index.html");
    }

    static WebEndpointResponse<Resource> file(String name) {
        return NAME.matcher(name).matches() ? serve(name) : notFound();
    }

    static WebEndpointResponse<Resource> notFound() {
        return new WebEndpointResponse<>(WebEndpointResponse.STATUS_NOT_FOUND);
    }

    private static WebEndpointResponse<Resource> serve(String name) {
        Resource file = new ClassPathResource(FOLDER + name, Page.class.getClassLoader());
        if (!file.exists()) {
            return notFound();
        }
        MimeType type = MimeType.valueOf(TYPES.get(StringUtils.getFilenameExtension(name)) + ";charset=UTF-8");
        try {
            // Read here, since WebFlux would read a file in a jar on its event loop.
            return new WebEndpointResponse<>(new ByteArrayResource(file.getContentAsByteArray()), type);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static final class Hints implements RuntimeHintsRegistrar {

        @Override
        public void registerHints(RuntimeHints hints, @Nullable ClassLoader classLoader) {
            hints.resources().registerPattern(FOLDER + "*");
        }
    }
}
