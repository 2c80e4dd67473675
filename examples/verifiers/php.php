<?php
// An origin that checks Anteroom's tokens with firebase/php-jwt, and takes one order for each session.
//
//   composer install --working-dir examples/verifiers
//   ANTEROOM_URL=http://127.0.0.1:8787 EVENT=presale,summer STATE=.state/php \
//     php -S 127.0.0.1:3000 examples/verifiers/php.php

declare(strict_types=1);

use Firebase\JWT\JWK;
use Firebase\JWT\JWT;
use Firebase\JWT\Key;

require getenv('PHP_AUTOLOAD') ?: __DIR__ . '/vendor/autoload.php';

function setting(string $name): string
{
    return getenv($name) ?: throw new RuntimeException("Set $name.");
}

/** A path in the folder STATE. Only the shop may write there, because the keys are kept in it. */
function state_file(string $name): string
{
    is_dir(setting('STATE')) || @mkdir(setting('STATE'), 0700, true);
    return setting('STATE') . "/$name";
}

/**
 * Anteroom's public keys. PHP forgets everything between requests, so a file holds a copy.
 *
 * @return array<string, Key> The keys by `kid`.
 */
function public_keys(int $maxAgeSeconds): array
{
    $file = state_file('jwks.json');
    clearstatcache();
    if (is_file($file) && time() - filemtime($file) < $maxAgeSeconds) {
        return JWK::parseKeySet(json_decode(file_get_contents($file), true), 'ES256');
    }

    // Bot defences often refuse a request that has no user agent, which is PHP's default.
    $context = stream_context_create(['http' => ['timeout' => 5, 'user_agent' => 'anteroom-verify']]);
    $url = rtrim(setting('ANTEROOM_URL'), '/') . '/_anteroom/v1/jwks.json';
    $json = @file_get_contents($url, false, $context) ?: throw new RuntimeException("Could not fetch $url.");
    $keys = JWK::parseKeySet(json_decode($json, true, flags: JSON_THROW_ON_ERROR), 'ES256');

    // A rename is atomic, so no other request reads half of the file.
    $draft = tempnam(dirname($file), 'jwks');
    file_put_contents($draft, $json);
    rename($draft, $file);
    return $keys;
}

/** @param array<string, Key> $keys */
function signed_claims(string $token, array $keys): ?stdClass
{
    try {
        // Some forged tokens cause a warning. If PHP printed it, the answer would go out as a 200.
        return @JWT::decode($token, $keys);
    } catch (Exception | TypeError) {
        // The library throws a TypeError for some malformed tokens.
        return null;
    }
}

/** The session's id, if the token is good. It throws if the keys cannot be fetched. */
function session_of(string $token): ?string
{
    if ($token === '') {
        return null;
    }
    // A failure causes a refetch, once a second at most, so a rotation needs no restart.
    $claims = signed_claims($token, public_keys(60)) ?? signed_claims($token, public_keys(1));

    // The library checks the signature, and `exp` if there is one. The other claims are left to us.
    $events = array_map('trim', explode(',', setting('EVENT')));
    $isGood = isset($claims->iss, $claims->aud, $claims->exp, $claims->sid)
        && $claims->iss === 'anteroom'
        && in_array($claims->aud, $events, true);
    return $isGood ? $claims->sid : null;
}

/** False if the session has ordered already. In a real shop, a unique column of the orders table. */
function place_order(string $sid): bool
{
    // Mode `x` fails if the file exists, so of two requests that arrive together only one succeeds.
    return @fopen(state_file('order-' . hash('sha256', $sid)), 'x') !== false;
}

function status(): int
{
    try {
        $sid = session_of($_SERVER['HTTP_ANTEROOM_TOKEN'] ?? '');
    } catch (Throwable $error) {
        // The keys could not be fetched or read, which is no fault of the visitor's.
        error_log($error->getMessage());
        return 503;
    }
    if ($sid === null) {
        return 401;
    }
    if ($_SERVER['REQUEST_METHOD'] !== 'POST' || $_SERVER['REQUEST_URI'] !== '/orders') {
        return 200;
    }
    return place_order($sid) ? 201 : 409;
}

$status = status();
http_response_code($status);
if ($status === 201) {
    header('Anteroom-Release: 1');
}
