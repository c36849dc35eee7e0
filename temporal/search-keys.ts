// Workflow code imports this file, so it stays pure.
import { defineSearchAttributeKey } from '@temporalio/common';

export const NocturneKind = defineSearchAttributeKey('NocturneKind', 'KEYWORD');
export const NocturneOperator = defineSearchAttributeKey('NocturneOperator', 'INT');
export const NocturneNodes = defineSearchAttributeKey('NocturneNodes', 'KEYWORD_LIST');
export const NocturneOutcome = defineSearchAttributeKey('NocturneOutcome', 'KEYWORD');

export const SEARCH_KEYS = [NocturneKind, NocturneOperator, NocturneNodes, NocturneOutcome];
