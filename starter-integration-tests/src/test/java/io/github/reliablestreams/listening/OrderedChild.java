package io.github.reliablestreams.listening;

import io.github.reliablestreams.StreamListener;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.ChildJvm;
import io.github.reliablestreams.fixture.TestStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.springframework.boot.SpringApplication;
import org.springframework.util.Assert;

/** An ordered listener for a child JVM. It prints each run, and {@code test.*} properties make some misbehave. */
public final class OrderedChild {

    private final Properties test = System.getProperties();

    /** Takes the payloads to misbehave on as {@code halt}, {@code hang} and {@code fail}, and a heap size. */
    static ChildJvm start(TestStream stream, Map<String, String> misbehaviour, String... settings) {
        List<String> flags = new ArrayList<>(List.of("-Xmx48m", "-XX:+ExitOnOutOfMemoryError"));
        misbehaviour.forEach((name, payload) -> flags.add("-Dtest." + name + "=" + payload));
        List<String> arguments = new ArrayList<>(List.of("--test.stream=" + stream.name()));
        stream.topology().properties().forEach((name, value) -> arguments.add("--" + name + "=" + value));
        Stream.of(settings).forEach(setting -> arguments.add("--reliable-streams.defaults.listener." + setting));
        return ChildJvm.start(flags, OrderedChild.class, arguments);
    }

    public static void main(String[] args) {
        SpringApplication.run(new Class<?>[] {App.Starter.class, OrderedChild.class}, args);
    }

    @StreamListener(stream = "${test.stream}", group = Billing.GROUP, ordered = true, concurrency = "4")
    void on(String payload) throws InterruptedException {
        System.out.println("started " + payload);
        if (payload.equals(test.get("test.halt"))) {
            Runtime.getRuntime().halt(ChildInstance.HALTED);
        }
        if (payload.equals(test.get("test.hang"))) {
            new CountDownLatch(1).await();
        }
        Assert.state(!payload.equals(test.get("test.fail")), "not yet");
        System.out.println("handled " + payload);
    }
}
