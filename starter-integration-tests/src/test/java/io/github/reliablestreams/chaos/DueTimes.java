package io.github.reliablestreams.chaos;

import static java.util.stream.Collectors.toMap;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Whether each delayed message waited for its time. Senders, consumers and Redis share the machine's clock.
 *
 * @param checked how many delayed messages ran
 */
record DueTimes(int checked, List<EarlyStart> early) {

    record EarlyStart(Run first, long due) {}

    /** @param runs by their start */
    static DueTimes of(List<Send> sends, List<Run> runs) {
        Map<Integer, Run> firstRuns = runs.stream()
                .filter(run -> Workload.isDelayed(run.number()))
                .collect(toMap(Run::number, run -> run, (first, later) -> first));
        int checked = 0;
        List<EarlyStart> early = new ArrayList<>();
        for (Send send : sends) {
            Run first = firstRuns.get(send.number());
            if (first != null) {
                checked++;
                long due = send.start() + Workload.delayMillis(send.number());
                if (first.start() < due) {
                    early.add(new EarlyStart(first, due));
                }
            }
        }
        return new DueTimes(checked, early);
    }
}
