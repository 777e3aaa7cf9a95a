package io.github.reliablestreams.sample;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;

/** Orders are created over HTTP, paid by {@link Billing} and shipped by the {@link Warehouse}. */
@SpringBootApplication(proxyBeanMethods = false)
public class OrderShop {

    public static void main(String[] args) {
        SpringApplication.run(OrderShop.class, args);
    }
}
