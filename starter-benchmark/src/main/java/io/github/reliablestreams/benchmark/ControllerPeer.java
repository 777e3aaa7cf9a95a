package io.github.reliablestreams.benchmark;

import static java.util.Objects.requireNonNull;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.data.domain.Range;
import org.springframework.data.redis.connection.Limit;
import org.springframework.data.redis.connection.stream.MapRecord;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.util.StringUtils;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** A hand-written controller that pages through the stream with one {@code XRANGE} for each request. */
@RestController
final class ControllerPeer {

    static final String PATH = "/entries";

    /** The endpoint shows no more of a message. */
    private static final int MOST_SHOWN = 16 * 1024;

    private final StringRedisTemplate redis;

    ControllerPeer(StringRedisTemplate redis) {
        this.redis = redis;
    }

    @GetMapping(PATH)
    Page entries(
            @RequestParam("limit") int limit, @RequestParam(name = "from", required = false) @Nullable String from) {
        Range<String> range = from == null ? Range.unbounded() : Range.rightUnbounded(Range.Bound.exclusive(from));
        List<Item> items =
                requireNonNull(redis.<String, String>opsForStream()
                                .range(Order.STREAM, range, Limit.limit().count(limit)))
                        .stream()
                        .map(ControllerPeer::show)
                        .toList();
        return new Page(
                items, items.size() < limit ? null : items.get(limit - 1).id());
    }

    private static Item show(MapRecord<String, String, String> entry) {
        Map<String, String> fields = new LinkedHashMap<>();
        entry.getValue().forEach((name, value) -> fields.put(name, StringUtils.truncate(value, MOST_SHOWN)));
        return new Item(entry.getId().getValue(), fields);
    }

    record Page(List<Item> items, @Nullable String next) {}

    record Item(String id, Map<String, String> fields) {}
}
