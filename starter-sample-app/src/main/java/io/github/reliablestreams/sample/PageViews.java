package io.github.reliablestreams.sample;

import io.github.reliablestreams.StreamListener;
import io.github.reliablestreams.StreamTemplate;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.LongAdder;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;

/** Counts page views through a stream that drops its oldest entries, read or not: see {@code application.yml}. */
@RestController
class PageViews {

    static final String STREAM = "page-views";

    private final StreamTemplate streams;
    private final LongAdder counted = new LongAdder();

    PageViews(StreamTemplate streams) {
        this.streams = streams;
    }

    @GetMapping("/products/{item}")
    CompletableFuture<Product> view(@PathVariable String item) {
        return streams.sendAsync(STREAM, new PageView(item)).handle((id, failure) -> new Product(item, counted.sum()));
    }

    @StreamListener(stream = STREAM, group = "analytics", type = "PageView")
    void count(PageView view) {
        counted.increment();
    }

    record PageView(String item) {}

    record Product(String item, long shopViews) {}
}
