package shop

import io.github.reliablestreams.BatchFailures
import io.github.reliablestreams.DeliveryInterceptor
import io.github.reliablestreams.NonRetryableException
import io.github.reliablestreams.StreamListener
import io.github.reliablestreams.StreamMessage
import io.github.reliablestreams.StreamTemplate
import io.micrometer.context.ContextRegistry
import java.io.IOException
import java.time.Duration
import java.util.concurrent.BlockingQueue
import java.util.concurrent.ConcurrentHashMap
import java.util.concurrent.LinkedBlockingQueue
import java.util.concurrent.TimeUnit
import java.util.concurrent.atomic.AtomicInteger
import kotlinx.coroutines.CompletableDeferred
import kotlinx.coroutines.awaitCancellation
import kotlinx.coroutines.delay
import kotlinx.coroutines.reactor.awaitSingle
import kotlinx.coroutines.withTimeout
import org.slf4j.MDC
import org.springframework.messaging.handler.annotation.Header
import org.springframework.r2dbc.core.DatabaseClient
import org.springframework.transaction.annotation.Transactional
import reactor.core.publisher.Mono
import reactor.core.scheduler.Schedulers

/** What the listeners have seen, by stream. */
class Seen {
    private val queues = ConcurrentHashMap<String, BlockingQueue<Any>>()

    operator fun get(stream: String) = queues.computeIfAbsent(stream) { LinkedBlockingQueue() }

    fun next(stream: String): Any? = this[stream].poll(60, TimeUnit.SECONDS)
}

val TENANT = ThreadLocal<String>()

class Tenants : DeliveryInterceptor {
    init {
        ContextRegistry.getInstance().registerThreadLocalAccessor("tenant", TENANT)
    }

    override fun intercept(message: StreamMessage<*>, chain: DeliveryInterceptor.Chain) {
        TENANT.set(message.headers()["tenant"])
        try {
            chain.start()
        } finally {
            TENANT.remove()
        }
    }

    override fun interceptBatch(messages: List<StreamMessage<*>>, chain: DeliveryInterceptor.Chain) {
        chain.start()
    }
}

class Listeners(private val seen: Seen, private val streams: StreamTemplate) {

    private val arrived = AtomicInteger()
    private val allHaveArrived = CompletableDeferred<Unit>()

    @StreamListener("orders", idempotencyKey = "payload.orderId")
    suspend fun order(order: Order) {
        delay(1)
        seen["orders"].add(order)
    }

    @StreamListener("events")
    private suspend fun event(event: Event) = seen["events"].add(event)

    @StreamListener("batches", batch = true)
    suspend fun batch(events: List<Event>, failures: BatchFailures) {
        delay(1)
        events.forEach { if (it is Event.Paid) seen["batches"].add(it) else failures.add(it, NonRetryableException("no")) }
    }

    @StreamListener("headers")
    suspend fun headers(@Header tenant: Tenant, @Header region: String?, @Header priority: Int = 5) {
        seen["headers"].add(listOf(tenant, region, priority))
    }

    @StreamListener("plain-headers")
    fun plainHeaders(@Header tenant: Tenant, @Header region: String?, @Header priority: Int = 5) {
        seen["plain-headers"].add(listOf(tenant, region, priority))
    }

    @StreamListener("traced")
    suspend fun traced(payload: String) {
        Mono.delay(Duration.ofMillis(1)).awaitSingle()
        streams.send("receipts", payload)
        seen["traced"].add(listOf(MDC.get("streamKey"), Schedulers.isInNonBlockingThread()))
    }

    @StreamListener("hanging")
    suspend fun hang(payload: String) {
        try {
            awaitCancellation()
        } finally {
            seen["hanging"].add("cancelled")
        }
    }

    @StreamListener("crowded", concurrency = "300")
    suspend fun crowd(payload: String) {
        if (arrived.incrementAndGet() == 300) allHaveArrived.complete(Unit)
        allHaveArrived.await()
        seen["crowded"].add("$payload for ${TENANT.get()}")
    }

    @StreamListener("impatient")
    suspend fun giveUp(payload: String): Unit = withTimeout(1) { awaitCancellation() }
}

open class Ledger(private val database: DatabaseClient) {

    @Transactional
    @StreamListener("ledger", idempotencyKey = "payload")
    open suspend fun book(message: StreamMessage<String>) {
        database.sql("insert into ledger values ('attempt ${message.attempt()}')").fetch().rowsUpdated().awaitSingle()
        delay(1)
        if (message.attempt() == 1) throw IOException("The provider is down")
    }
}
