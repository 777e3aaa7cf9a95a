package shop

import org.springframework.boot.autoconfigure.EnableAutoConfiguration
import org.springframework.boot.builder.SpringApplicationBuilder
import org.springframework.context.ConfigurableApplicationContext

data class Order(
    val orderId: String,
    val cents: Int = 100,
    val note: String?,
    val isGift: Boolean = false,
    val lines: List<Line> = emptyList(),
)

data class Line(val sku: String, val count: Int = 1)

sealed interface Event {
    data class Paid(val orderId: String) : Event

    data class Refunded(val orderId: String, val reason: String = "unknown") : Event
}

@JvmInline
value class Tenant(val name: String)

@EnableAutoConfiguration
class Shop

fun startShop(redisPort: Int, vararg beans: Class<*>, properties: List<String> = emptyList()): ConfigurableApplicationContext =
    SpringApplicationBuilder(Shop::class.java, *beans)
        .properties(
            "spring.application.name=shop",
            "spring.main.banner-mode=off",
            "spring.data.redis.host=127.0.0.1",
            "spring.data.redis.port=$redisPort",
            "reliable-streams.defaults.listener.retry.max-attempts=2",
            "reliable-streams.defaults.listener.retry.initial-delay=10ms",
            *properties.toTypedArray(),
        )
        .run()
