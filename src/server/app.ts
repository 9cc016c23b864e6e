import { Hono } from "hono";
import { methodNotAllowed } from "hono/method-not-allowed";
import { quote } from "../common";
import { livePageHtml, type Page } from "../files";
import { bearersOnly, knownHostsOnly, knownOriginsOnly, rateLimit } from "./guards";
import { HttpError } from "./http-error";
import type { ServeOptions } from "./options";
import type { Env } from "./request";
import { controlRoutes } from "./routes/control";
import { eventRoutes, isProbe, probeAnswer } from "./routes/events";
import { invocationRoutes } from "./routes/invocations";
import { type App, SESSION, type Services, sessionIdOf } from "./routes/services";
import { sessionRoutes } from "./routes/session";
import { submitRoutes } from "./routes/submit";
import { workRoutes } from "./routes/work";
import { workListRoutes } from "./routes/work-list";

const ROUTES = [eventRoutes, submitRoutes, workListRoutes, workRoutes, sessionRoutes, invocationRoutes, controlRoutes];

/** The guards, in the order in which a request meets them, and then the routes. */
export function createApp(options: ServeOptions, services: Services): App {
  const { runtime } = services;
  const app = new Hono<Env>();
  let page: Page | undefined;

  app.onError((error, c) => {
    const known = error instanceof HttpError ? error : new HttpError(500, `The emulator failed: ${error.message}`);
    return c.json(known.toJSON(), known.status);
  });
  app.notFound((c) => c.json(new HttpError(404, `There is no route ${quote(c.req.path)}.`).toJSON(), 404));

  app.use((c, next) => {
    c.env.outgoing.setHeader("X-Content-Type-Options", "nosniff");
    c.env.outgoing.setHeader("Cache-Control", "no-store");
    return next();
  });
  app.use(knownHostsOnly(options), knownOriginsOnly(options));
  // It holds no data, and reads the token from its own address.
  app.get("/", (c) => {
    page ??= livePageHtml();
    return c.html(page.html, 200, { "Content-Security-Policy": page.contentSecurityPolicy });
  });
  if (options.token !== undefined) app.use(bearersOnly(options.token));
  app.use(rateLimit(runtime.limits.maxRequestsPerMinute));
  app.use(
    methodNotAllowed({
      app,
      onMethodNotAllowed: (c, methods) => {
        const error = new HttpError(405, `This route takes only ${methods.join(", ")}.`);
        return c.json(error.toJSON(), 405, { Allow: methods.join(", ") });
      },
    }),
  );
  app.use(async (c, next) => {
    await next();
    // No answer may tell of something that a crash could take back.
    if (!c.env.outgoing.headersSent) await runtime.stored();
  });
  app.use(`${SESSION}/*`, async (c, next) => {
    const session = c.req.param("session");
    if (session === "~default" || session === sessionIdOf(runtime)) return next();
    if (isProbe(c)) return c.json(probeAnswer(session, "UNKNOWN_SESSION"));
    throw new HttpError(404, `There is no session ${quote(session)}. Use ~default.`);
  });
  for (const addRoutes of ROUTES) addRoutes(app, services);
  return app;
}
