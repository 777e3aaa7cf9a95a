package io.github.reliablestreams.chaos;

import static io.github.reliablestreams.chaos.PaymentsApplication.ORDERS;
import static io.github.reliablestreams.chaos.PaymentsApplication.PAYMENTS;

import io.github.reliablestreams.chaos.PaymentsApplication.Payment;
import io.github.reliablestreams.chaos.PaymentsSchedule.Kind;
import io.github.reliablestreams.chaos.Tally.Place;
import io.github.reliablestreams.fixture.Topology;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.stream.Stream;
import org.springframework.jdbc.core.JdbcTemplate;
import tools.jackson.databind.json.JsonMapper;

/** What PostgreSQL and Redis themselves have on record, read with plain statements and commands. */
final class PaymentsBooks {

    static final String OUTBOX = "reliable_streams_outbox";

    private final Books redis;
    private final JdbcTemplate jdbc;
    private final Archive archive;
    private final List<Integer> inOrders = new ArrayList<>();
    private final List<Integer> inPayments = new ArrayList<>();

    PaymentsBooks(Topology topology, JdbcTemplate jdbc) {
        this.redis = new Books(topology);
        this.jdbc = jdbc;
        List<String> keys = Stream.of(ORDERS, PAYMENTS)
                .flatMap(stream -> Workload.partitionsOf(stream).stream())
                .toList();
        this.archive = new Archive(topology, keys, (key, entry) -> {
            Payment payment = JsonMapper.shared().readValue(entry.getBody().get("payload"), Payment.class);
            (key.startsWith(ORDERS) ? inOrders : inPayments).add(payment.order());
        });
    }

    void archiveStreams() {
        archive.copyAll();
    }

    /** It follows an order's own way, so that one that moves on meanwhile is seen in one place or the next. */
    boolean isDrained() {
        return Stream.of(ORDERS, PAYMENTS)
                .allMatch(stream -> outboxRows().orElse(0) == 0
                        && Workload.partitionsOf(stream).stream().allMatch(redis::isDrained));
    }

    PaymentsVerdict judge(List<Kind> faults, List<Note> notes, List<FailedSend> failed) {
        archiveStreams();
        Map<Integer, Place> committed = new HashMap<>();
        jdbc.query("SELECT number, account, position FROM orders", row -> {
            committed.put(row.getInt(1), new Place(row.getInt(2), row.getInt(3)));
        });
        Map<String, List<Integer>> found = new LinkedHashMap<>();
        found.put("stream 1", inOrders);
        found.put("ledger 1", inLedger("payment_ledger"));
        found.put("stream 2", inPayments);
        found.put("ledger 2", inLedger("audit_ledger"));
        int deadLetters = Stream.of(ORDERS, PAYMENTS)
                .mapToInt(stream -> redis.entries(Books.deadLettersOf(stream)).size())
                .sum();
        return PaymentsVerdict.of(faults, notes, failed, committed, found, deadLetters, outboxRows());
    }

    private List<Integer> inLedger(String table) {
        return jdbc.queryForList("SELECT number FROM " + table + " ORDER BY line", Integer.class);
    }

    private OptionalInt outboxRows() {
        if (jdbc.queryForObject("SELECT to_regclass(?)::text", String.class, OUTBOX) == null) {
            return OptionalInt.empty();
        }
        return OptionalInt.of(jdbc.queryForObject("SELECT count(*) FROM " + OUTBOX, Integer.class));
    }
}
