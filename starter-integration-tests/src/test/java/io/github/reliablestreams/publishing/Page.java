package io.github.reliablestreams.publishing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;

/** A page of the documentation, whose examples a test runs. */
record Page(String text) {

    static Page at(String pathInProject) throws IOException {
        return new Page(Files.readString(Path.of("..", pathInProject)));
    }

    /** Returns the first fenced block in that language that contains the text. */
    String block(String language, String containing) {
        return Pattern.compile("```" + language + "\\R(.*?)```", Pattern.DOTALL)
                .matcher(text)
                .results()
                .map(block -> block.group(1))
                .filter(block -> block.contains(containing))
                .findFirst()
                .orElseThrow(() -> new AssertionError("The page has no " + language + " block with " + containing));
    }
}
