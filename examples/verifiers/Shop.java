// An origin that checks Anteroom's tokens with jose4j, and takes one order for each session.
// It needs Java 17, and org.bitbucket.b_c:jose4j with its one dependency, org.slf4j:slf4j-api.
//
//   export CLASSPATH=jose4j.jar:slf4j-api.jar
//   ANTEROOM_URL=http://127.0.0.1:8787 EVENT=presale,summer PORT=3000 java examples/verifiers/Shop.java

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jose4j.http.Get;
import org.jose4j.jwa.AlgorithmConstraints.ConstraintType;
import org.jose4j.jwk.HttpsJwks;
import org.jose4j.jwt.MalformedClaimException;
import org.jose4j.jwt.consumer.InvalidJwtException;
import org.jose4j.jwt.consumer.JwtConsumer;
import org.jose4j.jwt.consumer.JwtConsumerBuilder;
import org.jose4j.keys.resolvers.HttpsJwksVerificationKeyResolver;
import org.jose4j.lang.UnresolvableKeyException;

public class Shop {
    private final JwtConsumer tokens;

    /** In a real shop, a unique column of the orders table. */
    private final Set<String> ordered = ConcurrentHashMap.newKeySet();

    Shop(String anteroomUrl, String[] events) {
        var http = new Get();
        http.setConnectTimeout(5000);
        http.setReadTimeout(5000);
        http.setRetries(0);

        // The keys are kept for the minute that their Cache-Control allows. An unknown `kid` causes
        // a refetch, once a second at most, so a rotation needs no restart.
        var keys = new HttpsJwks(URI.create(anteroomUrl).resolve("/_anteroom/v1/jwks.json").toString());
        keys.setSimpleHttpGet(http);
        keys.setRefreshReprieveThreshold(1000);

        tokens = new JwtConsumerBuilder()
            .setVerificationKeyResolver(new HttpsJwksVerificationKeyResolver(keys))
            .setJwsAlgorithmConstraints(ConstraintType.PERMIT, "ES256")
            .setExpectedIssuer("anteroom")
            .setExpectedAudience(events)
            .setRequireExpirationTime()
            .build();
    }

    /** Returns the session's id, if the token is good. It throws if the keys cannot be fetched. */
    Optional<String> sessionOf(String token) throws IOException {
        if (token == null) return Optional.empty();
        try {
            return Optional.ofNullable(tokens.processToClaims(token).getStringClaimValue("sid"));
        } catch (InvalidJwtException | MalformedClaimException error) {
            // An unknown `kid` and a failed fetch throw the same class, but only the fetch has a cause.
            if (error.getCause() instanceof UnresolvableKeyException key && key.getCause() != null) {
                // jose4j's own messages quote the token, which must stay out of logs.
                throw new IOException("Could not fetch Anteroom's keys: " + key.getCause());
            }
            return Optional.empty();
        }
    }

    int status(HttpExchange exchange) {
        Optional<String> sid;
        try {
            sid = sessionOf(exchange.getRequestHeaders().getFirst("Anteroom-Token"));
        } catch (IOException error) {
            System.err.println(error.getMessage());
            return 503;
        }
        if (sid.isEmpty()) return 401;
        boolean isOrder = exchange.getRequestMethod().equals("POST")
            && exchange.getRequestURI().getPath().equals("/orders");
        if (!isOrder) return 200;
        return ordered.add(sid.get()) ? 201 : 409;
    }

    void answer(HttpExchange exchange) throws IOException {
        try (exchange) {
            int status = status(exchange);
            if (status == 201) exchange.getResponseHeaders().set("Anteroom-Release", "1");
            exchange.sendResponseHeaders(status, -1);
        }
    }

    static String setting(String name) {
        return Objects.requireNonNull(System.getenv(name), "Set " + name + ".");
    }

    public static void main(String[] args) throws IOException {
        // Bot defences often refuse the user agent that Java sends by default.
        System.setProperty("http.agent", "anteroom-verify");
        var shop = new Shop(setting("ANTEROOM_URL"), setting("EVENT").trim().split("\\s*,\\s*"));
        int port = Integer.parseInt(System.getenv().getOrDefault("PORT", "3000"));
        var server = HttpServer.create(new InetSocketAddress("127.0.0.1", port), 0);
        server.createContext("/", shop::answer);
        server.start();
    }
}
