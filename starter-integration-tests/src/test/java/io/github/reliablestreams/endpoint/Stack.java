package io.github.reliablestreams.endpoint;

/** The two web stacks. WebFlux runs on Netty. */
enum Stack {
    MVC("servlet", "reactor\\.netty|webflux"),
    WEBFLUX("reactive", "tomcat|webmvc|servlet");

    final String applicationType;
    final String otherStacksModules;

    Stack(String applicationType, String otherStacksModules) {
        this.applicationType = applicationType;
        this.otherStacksModules = otherStacksModules;
    }
}
