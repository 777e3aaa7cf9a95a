package shop

import io.github.reliablestreams.DeadLetter
import io.github.reliablestreams.DeadLetterFilter
import io.github.reliablestreams.OutgoingMessage
import io.github.reliablestreams.StreamAdmin
import io.github.reliablestreams.StreamListener
import io.github.reliablestreams.StreamTemplate
import io.github.reliablestreams.test.RedisServer
import io.micrometer.observation.Observation
import io.micrometer.observation.ObservationHandler
import io.micrometer.observation.ObservationRegistry
import io.micrometer.tracing.Tracer
import io.r2dbc.h2.H2ConnectionFactory
import io.r2dbc.spi.ConnectionFactory
import java.lang.management.ManagementFactory
import java.time.Duration
import java.util.concurrent.Callable
import kotlinx.coroutines.Job
import org.assertj.core.api.Assertions.assertThat
import org.assertj.core.api.Assertions.assertThatThrownBy
import org.awaitility.Awaitility.await
import org.junit.jupiter.api.AfterAll
import org.junit.jupiter.api.Test
import org.junit.jupiter.api.TestInstance
import org.springframework.context.annotation.Bean
import org.springframework.r2dbc.connection.R2dbcTransactionManager
import org.springframework.r2dbc.core.DatabaseClient

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class KotlinTest {

    private val redis = RedisServer.start()
    private val shop = startShop(
        redis.port(),
        Seen::class.java,
        Infrastructure::class.java,
        Listeners::class.java,
        Ledger::class.java,
        Tenants::class.java,
        properties = listOf("reliable-streams.listeners.hanging-shop.handler-timeout=500ms"),
    )
    private val streams = shop.getBean(StreamTemplate::class.java)
    private val seen = shop.getBean(Seen::class.java)

    @AfterAll
    fun stop() {
        shop.close()
        redis.close()
    }

    @Test
    fun `data classes keep their defaults and nullability, in JSON and in flat entries`() {
        val full = Order("sent", 250, "ring twice", true, listOf(Line("tea", 2)))
        streams.send("orders", full)
        streams.send("orders", full)
        streams.sendFields("orders", mapOf("payload" to """{"order_id":"json","lines":[{"sku":"tea"}]}"""))
        streams.sendFields("orders", mapOf("orderId" to "flat", "isGift" to "true", "lines[0].sku" to "tea"))
        streams.sendFields("orders", mapOf("payload" to """{"orderId":null,"cents":1}"""))
        streams.sendFields("orders", mapOf("cents" to "1"))

        assertThat(List(3) { seen.next("orders") }).containsExactlyInAnyOrder(
            full,
            Order("json", note = null, lines = listOf(Line("tea"))),
            Order("flat", note = null, isGift = true, lines = listOf(Line("tea"))),
        )
        deadLetters("orders", 2).forEach { assertThat(it.errorReason()).contains("can't be decoded", "orderId") }
    }

    @Test
    fun `a sealed type takes its subtypes`() {
        streams.send("events", Event.Refunded("a"))

        assertThat(seen.next("events")).isEqualTo(Event.Refunded("a"))
    }

    @Test
    fun `a batch names its failures`() {
        streams.sendAll("batches", listOf(Event.Refunded("a"), Event.Paid("b")))

        assertThat(seen.next("batches")).isEqualTo(Event.Paid("b"))
        assertThat(deadLetters("batches", 1)[0].errorReason()).contains("NonRetryableException")
    }

    @Test
    fun `a missing header is null or takes its default`() {
        for (stream in listOf("headers", "plain-headers")) {
            val message = OutgoingMessage.of("a").header("tenant", "acme")
            streams.send(stream, message)
            streams.send(stream, message.header("region", "eu").header("priority", "1"))

            assertThat(seen.next(stream)).isEqualTo(listOf(Tenant("acme"), null, 5))
            assertThat(seen.next(stream)).isEqualTo(listOf(Tenant("acme"), "eu", 1))
        }
    }

    @Test
    fun `a coroutine resumes off the event loop, with its span and its MDC`() {
        streams.send("traced", "a")

        assertThat(seen.next("traced")).isEqualTo(listOf("traced", false))
        assertThat(seen.next("send receipts")).isEqualTo("child of process traced")
    }

    @Test
    fun `coroutines that an interceptor starts wait on few threads, and keep its thread-local value`() {
        val threads = ManagementFactory.getThreadMXBean().apply { resetPeakThreadCount() }
        val before = threads.threadCount

        streams.sendAll("crowded", List(300) { OutgoingMessage.of("$it").header("tenant", "t$it") })

        assertThat(List(300) { seen.next("crowded") }).containsExactlyInAnyOrderElementsOf(List(300) { "$it for t$it" })
        // Dispatchers.IO alone may start 64.
        assertThat(threads.peakThreadCount - before).isLessThan(150)
    }

    @Test
    fun `handler-timeout cancels a coroutine`() {
        // On a busy machine a message can time out before its coroutine has started.
        await().atMost(PATIENCE).pollDelay(Duration.ZERO).pollInterval(Duration.ofMillis(700)).until {
            streams.send("hanging", "a")
            seen["hanging"].contains("cancelled")
        }
    }

    @Test
    fun `a coroutine's own timeout fails the attempt`() {
        streams.send("impatient", "a")

        assertThat(deadLetters("impatient", 1)[0].errorReason()).contains("TimeoutCancellationException")
    }

    @Test
    fun `a failed attempt commits nothing`() {
        val database = shop.getBean(DatabaseClient::class.java)
        database.sql("create table ledger (entry varchar(100))").then().block()
        val entries = database.sql("select entry from ledger").mapValue(String::class.java).all().collectList()

        streams.send("ledger", "a")

        assertThat(await().atMost(PATIENCE).until(Callable { entries.block()!! }) { "attempt 2" in it })
            .containsExactly("attempt 2")
    }

    @Test
    fun `a function that only launches its work stops start-up`() {
        assertThatThrownBy { startShop(redis.port(), Infrastructure::class.java, Seen::class.java, Launching::class.java) }
            .hasMessageContaining("completes with a Job")
    }

    private fun deadLetters(stream: String, count: Int): List<DeadLetter> {
        val admin = shop.getBean(StreamAdmin::class.java)
        return await().atMost(PATIENCE).until(Callable { admin.deadLetters(stream, DeadLetterFilter.all(), StreamAdmin.Browse.oldest(10)).items() }) { it.size == count }
    }

    class Launching {
        @StreamListener("launching")
        suspend fun launch(payload: String): Job = Job()
    }

    class Infrastructure {
        @Bean
        fun connections(): ConnectionFactory = H2ConnectionFactory.inMemory("shop")

        @Bean
        fun database(connections: ConnectionFactory) = DatabaseClient.create(connections)

        @Bean
        fun transactionManager(connections: ConnectionFactory) = R2dbcTransactionManager(connections)

        /** Any tracer but the no-op one turns the observations on. */
        @Bean
        fun tracer(): Tracer = object : Tracer by Tracer.NOOP {}

        @Bean
        fun observations(seen: Seen): ObservationRegistry = ObservationRegistry.create().apply {
            observationConfig().observationHandler(object : ObservationHandler<Observation.Context> {
                override fun supportsContext(context: Observation.Context) = true

                override fun onStop(context: Observation.Context) {
                    seen["${context.contextualName}"].add("child of ${context.parentObservation?.contextView?.contextualName}")
                }
            })
        }
    }

    private companion object {
        val PATIENCE: Duration = Duration.ofSeconds(60)
    }
}
