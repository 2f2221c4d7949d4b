import type { CallbackManager } from "@langchain/core/callbacks/manager";
import { once } from "es-toolkit/function";

// This entry leaves out AsyncLocalStorage, which we don't need and which slows every promise in the process.
type LangGraph = typeof import("@langchain/langgraph/web");

interface Compiled<State> {
  invoke(
    state: State,
    options: { context: never; callbacks: CallbackManager; recursionLimit: number },
  ): Promise<unknown>;
  getGraphAsync(): Promise<{ drawMermaid(options: { withStyles: boolean }): string }>;
}

export interface Graph<State, Context> {
  /** `context` holds what the nodes depend on. The state is plain data. */
  run(state: State, context: Context): Promise<State>;
  /** The compiled graph as a Mermaid diagram. */
  draw(): Promise<string>;
}

/**
 * LangChain adds a tracer to any run when the environment has LANGSMITH_TRACING, and would send it every prompt.
 * This manager takes no handler, so the host's own variables can stay as they are.
 */
const noCallbacks = once(async (): Promise<CallbackManager> => {
  const { CallbackManager } = await import("@langchain/core/callbacks/manager");
  const manager = new CallbackManager();
  const ignore = (): void => {};
  const inert = { addHandler: ignore, addTags: ignore, addMetadata: ignore, handleChainStart: async () => {} };
  return Object.assign(manager, inert, { copy: () => manager });
});

type Step = (state: unknown, config: unknown) => unknown;

/**
 * LangGraph wraps a plain function in a runnable that builds a LangSmith run tree each time it is called, traced or
 * not. The `StateGraph` of this one gives its nodes and conditions a runnable that only calls them.
 */
const loadLangGraph = once(async (): Promise<LangGraph> => {
  const langGraph = await import("@langchain/langgraph/web");
  const { Runnable } = await import("@langchain/core/runnables");
  class Untraced extends Runnable {
    lc_namespace = [];
    constructor(private readonly step: Step) {
      super();
    }
    async invoke(state: unknown, config: unknown): Promise<unknown> {
      return this.step(state, config);
    }
  }
  const Base = langGraph.StateGraph as unknown as new () => {
    addNode(name: string, action: unknown, options?: unknown): unknown;
    addConditionalEdges(source: string, path: unknown, ends: unknown): unknown;
  };
  class StateGraph extends Base {
    override addNode(name: string, action: Step, options?: unknown): unknown {
      return super.addNode(name, new Untraced(action), options);
    }
    override addConditionalEdges(source: string, path: Step, ends: unknown): unknown {
      return super.addConditionalEdges(source, new Untraced(path), ends);
    }
  }
  return { ...langGraph, StateGraph } as unknown as LangGraph;
});

/** A node that is given its dependencies through LangGraph's context. */
export function node<State, Context>(
  update: (state: State, context: Context) => Partial<State> | Promise<Partial<State>>,
): (state: State, runtime: { context?: unknown }) => Promise<Partial<State>> {
  return async (state, runtime) => update(state, runtime.context as Context);
}

/** Compiles a graph on its first use, since LangGraph takes most of a second to import. */
export function lazyGraph<State, Context>(build: (langGraph: LangGraph) => Compiled<State>): Graph<State, Context> {
  const compiled = once(() => loadLangGraph().then(build));
  return {
    async run(state, context) {
      // Every loop has its own limit on attempts or rounds.
      const options = {
        context: context as never,
        callbacks: await noCallbacks(),
        recursionLimit: Number.MAX_SAFE_INTEGER,
      };
      return (await (await compiled()).invoke(state, options)) as State;
    },
    draw: async () => (await (await compiled()).getGraphAsync()).drawMermaid({ withStyles: false }),
  };
}
