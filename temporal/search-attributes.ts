import { setTimeout as sleep } from 'node:timers/promises';
import { type ConnectionLike, isGrpcServiceError } from '@temporalio/client';
import { TypedSearchAttributes } from '@temporalio/common';
import { encodeSearchAttributeIndexedValueType } from '@temporalio/common/lib/search-attributes';
import { SEARCH_KEYS } from './search-keys';

type Services = Pick<ConnectionLike, 'workflowService' | 'operatorService'>;
type SearchKey = (typeof SEARCH_KEYS)[number];

const GRPC_INVALID_ARGUMENT = 3;
/** The server caches search attributes for up to a minute. */
const USABLE_WITHIN_MS = 75_000;

/** Registers the search attributes that the namespace lacks, and returns once all can be used. */
export async function ensureSearchAttributes(connection: Services, namespace: string): Promise<void> {
  let missing = await unusableKeys(connection, namespace);
  if (missing.length === 0) return;

  const refusal = await register(connection, namespace, missing).catch((error: Error) => error);
  // Another process may have won the race to register them, so even a refusal gets a short wait.
  const giveUp = Date.now() + (refusal ? 3_000 : USABLE_WITHIN_MS);
  while (missing.length > 0) {
    if (Date.now() > giveUp) throw new Error(howToRegister(namespace, missing), { cause: refusal });
    await sleep(50);
    missing = await unusableKeys(connection, namespace);
  }
}

/** Asks with a query: it shows what the server's cache holds, and Temporal Cloud closes the operator service. */
async function unusableKeys(connection: Services, namespace: string): Promise<SearchKey[]> {
  const unusable: SearchKey[] = [];
  for (const key of SEARCH_KEYS) {
    const query = `${key.name} = ${key.type === 'INT' ? '0' : "'none'"}`;
    await connection.workflowService.countWorkflowExecutions({ namespace, query }).catch((error: unknown) => {
      if (!isGrpcServiceError(error) || error.code !== GRPC_INVALID_ARGUMENT) throw error;
      unusable.push(key);
    });
  }
  return unusable;
}

async function register(connection: Services, namespace: string, keys: SearchKey[]): Promise<undefined> {
  const searchAttributes = Object.fromEntries(
    keys.map(({ name, type }) => [name, encodeSearchAttributeIndexedValueType(type) ?? 0]),
  );
  await connection.operatorService.addSearchAttributes({ namespace, searchAttributes });
}

function howToRegister(namespace: string, keys: SearchKey[]): string {
  const typed = keys.map(({ name, type }) => [name, TypedSearchAttributes.toMetadataType(type)]);
  const selfHosted = typed.map(([name, type]) => `--name ${name} --type ${type}`).join(' ');
  const cloud = typed.map(([name, type]) => `--search-attribute ${name}=${type}`).join(' ');
  return [
    `Nocturne could not add its search attributes to the Temporal namespace ${namespace}. Run:`,
    `  temporal operator search-attribute create --namespace ${namespace} ${selfHosted}`,
    'or, for Temporal Cloud:',
    `  tcld namespace search-attributes add --namespace ${namespace} ${cloud}`,
  ].join('\n');
}
