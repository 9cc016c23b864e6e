import { Hono } from "hono";
import { methodNotAllowed } from "hono/method-not-allowed";
import { known, quote } from "../common";
import { livePageHtml, type Page } from "../files";
import { bearersOnly, knownHostsOnly, knownOriginsOnly, rateLimit } from "./guards";
import { HttpError } from "./http-error";
import { type Operation, parseRoute, REFUSED, SERVED } from "./operations";
import type { ServeOptions } from "./options";
import type { Env } from "./request";
import { approvalRoutes } from "./routes/approvals";
import { capacityRoutes } from "./routes/capacity";
import { controlRoutes } from "./routes/control";
import { dispatchRoutes } from "./routes/dispatches";
import { eventRoutes, isProbe } from "./routes/events";
import { factoryRoutes } from "./routes/factory";
import { invocationRoutes } from "./routes/invocations";
import { lifecycleRoutes } from "./routes/lifecycle";
import { metricsRoutes } from "./routes/metrics";
import { type Handler, isOurSession, type Routes, type Services } from "./routes/services";
import { sessionRoutes } from "./routes/session";
import { submitRoutes } from "./routes/submit";
import { workRoutes } from "./routes/work";
import { workListRoutes } from "./routes/work-list";

const ROUTES = [
  approvalRoutes,
  capacityRoutes,
  controlRoutes,
  dispatchRoutes,
  eventRoutes,
  factoryRoutes,
  invocationRoutes,
  lifecycleRoutes,
  metricsRoutes,
  sessionRoutes,
  submitRoutes,
  workListRoutes,
  workRoutes,
];

function addOperations(app: Hono<Env>, services: Services): void {
  const add = (route: string, handler: Handler): void => {
    const { method, path } = parseRoute(route);
    app.on(method, path, (c) => {
      const session = c.req.param("session") ?? "~default";
      // These two answer that a session is unknown.
      const takesAny = route === "GET S/sync-preflight" || (route === "GET S/events" && isProbe(c));
      if (takesAny || isOurSession(services.runtime, session)) return handler(c);
      throw new HttpError(404, `There is no session ${quote(session)}. Use ~default.`);
    });
  };
  const handlers: Routes = Object.assign({}, ...ROUTES.map((routes) => routes(services)));
  for (const [operation, others] of Object.entries(SERVED)) {
    for (const route of [operation, ...others]) add(route, known(handlers[operation as Operation]));
  }
  for (const [reason, routes] of Object.entries(REFUSED)) {
    const refuse = (): never => {
      throw new HttpError(501, `This operation is not emulated: the server is a stand-in, and ${reason}.`);
    };
    for (const route of routes) add(route, refuse);
  }
}

/** The guards, in the order in which a request meets them, and then the routes. */
export function createApp(options: ServeOptions, services: Services): Hono<Env> {
  const { runtime } = services;
  const app = new Hono<Env>();
  let page: Page | undefined;

  app.onError((error, c) => {
    const answer = error instanceof HttpError ? error : new HttpError(500, `The emulator failed: ${error.message}`);
    return c.json(answer.toJSON(), answer.status);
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
    if (!c.res.ok) c.res.headers.delete("Warning");
    // No answer may tell of something that a crash could take back.
    if (!c.env.outgoing.headersSent) await runtime.stored();
  });
  addOperations(app, services);
  return app;
}
