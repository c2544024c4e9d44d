// JSON-RPC over a WebSocket that reconnects and signs in by itself.
import type { Methods } from './methods';

export const NOT_FOUND = -32001;
export const FORBIDDEN = -32003;
export const WRONG_STATE = -32006;
export const DISCONNECTED = 0; // ours: the daemon never sends it

const TOKEN_KEY = 'clockwork.token';
const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 4000;
const SILENCE_MS = 3000;

export interface Problem {
  message: string;
  path?: string;
  included?: string;
}

export class RpcError extends Error {
  constructor(
    readonly code: number,
    message: string,
    readonly data?: { path?: string; errors?: Problem[] },
  ) {
    super(message);
  }
}

export interface Status {
  state: 'connecting' | 'needs-token' | 'open';
  readOnly: boolean;
  /** Its token may change worlds, and not the library. */
  gameOnly?: boolean;
  /** It is open, but a request has waited for seconds with no word from the daemon. */
  silent?: boolean;
  /** Why the last token was refused. */
  refusal?: string;
}

interface Answer {
  id?: number | null;
  text?: string;
  result?: unknown;
  error?: { code: number; message: string; data?: RpcError['data'] };
}

export class Rpc {
  status: Status = { state: 'connecting', readOnly: false };
  private socket?: WebSocket;
  private token = sessionStorage.getItem(TOKEN_KEY);
  private batch?: string[];
  private lastId = 0;
  private retryMs = FIRST_RETRY_MS;
  private silence?: number;
  private readonly waiting = new Map<number, (answer: Answer) => void>();
  private readonly listeners = new Set<() => void>();

  constructor(private readonly address: string) {
    this.connect();
  }

  /** Rejects with an RpcError. A call is never repeated after a reconnect. */
  async call<M extends keyof Methods>(method: M, params: Methods[M][0]): Promise<Methods[M][1]> {
    return (await this.send(method, JSON.stringify(params))).result as Methods[M][1];
  }

  /** Takes the parameters, and gives the whole reply, as JSON text, in which keys keep their order. */
  async callText(method: string, params: string): Promise<string> {
    return (await this.send(method, params)).text ?? '';
  }

  /** The calls that `ask` makes at once go as one batch, so they are answered from one tick. */
  together<T>(ask: () => T): T {
    const batch: string[] = (this.batch = []);
    try {
      return ask();
    } finally {
      this.batch = undefined;
      if (batch.length) {
        this.socket?.send(`[${batch.join(',')}]`);
      }
    }
  }

  /** Connects afresh with this token, which is kept until the tab closes. */
  signIn(token: string): void {
    this.token = token;
    this.connect();
  }

  get signedIn(): boolean {
    return this.token !== null;
  }

  signOut(): void {
    this.forgetToken();
    this.disconnect();
    this.setStatus({ state: 'needs-token', readOnly: true });
  }

  /** Calls the listener whenever `status` is replaced; returns how to stop. */
  readonly subscribe = (listener: () => void): (() => void) => {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  };

  private send(method: string, params: string): Promise<Answer> {
    return new Promise((resolve, reject) => {
      if (this.socket?.readyState !== WebSocket.OPEN) {
        reject(new RpcError(DISCONNECTED, 'the daemon is not connected'));
        return;
      }
      const id = ++this.lastId;
      this.waiting.set(id, ({ error, ...answer }) =>
        error ? reject(new RpcError(error.code, error.message, error.data)) : resolve(answer),
      );
      this.awaitAnswer();
      const request = `{"jsonrpc":"2.0","id":${id},"method":${JSON.stringify(method)},"params":${params}}`;
      if (this.batch) {
        this.batch.push(request);
      } else {
        this.socket.send(request);
      }
    });
  }

  private setStatus(status: Status): void {
    this.status = status;
    this.listeners.forEach((listener) => listener());
  }

  private awaitAnswer(): void {
    this.silence ??= setTimeout(() => this.setStatus({ ...this.status, silent: true }), SILENCE_MS);
  }

  private endSilence(): void {
    clearTimeout(this.silence);
    this.silence = undefined;
    if (this.waiting.size) {
      this.awaitAnswer();
    }
    if (this.status.silent) {
      this.setStatus({ ...this.status, silent: false });
    }
  }

  private forgetToken(): void {
    this.token = null;
    sessionStorage.removeItem(TOKEN_KEY);
  }

  private connect(): void {
    this.disconnect();
    const socket = new WebSocket(this.address);
    this.socket = socket;
    socket.onopen = () => void this.greet();
    socket.onmessage = ({ data: text }: MessageEvent<string>) =>
      [JSON.parse(text) as Answer | Answer[]].flat().forEach((answer) => this.receive({ ...answer, text }));
    socket.onclose = () => {
      this.disconnect();
      this.setStatus({ state: 'connecting', readOnly: this.status.readOnly });
      setTimeout(() => this.socket ?? this.connect(), this.retryMs);
      this.retryMs = Math.min(2 * this.retryMs, LAST_RETRY_MS);
    };
  }

  private disconnect(): void {
    if (this.socket) {
      this.socket.onopen = this.socket.onmessage = this.socket.onclose = null;
      this.socket.close();
      this.socket = undefined;
    }
    const error = { code: DISCONNECTED, message: 'the connection to the daemon was lost' };
    this.waiting.forEach((settle) => settle({ error }));
    this.waiting.clear();
    this.endSilence();
  }

  private receive(answer: Answer): void {
    // A request that the daemon could not read has no id in its answer. Answers come in order.
    const id = answer.id === null ? this.waiting.keys().next().value : answer.id;
    if (id !== undefined) {
      this.waiting.get(id)?.(answer);
      this.waiting.delete(id);
    }
    this.endSilence();
  }

  private async greet(): Promise<void> {
    const token = this.token;
    try {
      let access = 'full';
      if (token === null) {
        await this.call('server.info', {});
      } else {
        ({ access } = await this.call('server.auth', { token }));
        sessionStorage.setItem(TOKEN_KEY, token);
      }
      this.retryMs = FIRST_RETRY_MS;
      this.setStatus({ state: 'open', readOnly: access === 'read', gameOnly: access === 'game' });
    } catch (error) {
      if (error instanceof RpcError && error.code !== DISCONNECTED) {
        this.forgetToken();
        this.disconnect();
        this.setStatus({ state: 'needs-token', readOnly: true, refusal: token === null ? undefined : error.message });
      }
    }
  }
}

export function isDisconnection(error: unknown): boolean {
  return error instanceof RpcError && error.code === DISCONNECTED;
}

export function isNotFound(error: unknown): boolean {
  return error instanceof RpcError && error.code === NOT_FOUND;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
