import type { FormatName } from '../presets';
import { anthropic } from './anthropic';
import { chat } from './chat';
import type { WireFormat } from './format';
import { mistral } from './mistral';
import { ollama } from './ollama';
import { responses } from './responses';

export const WIRE_FORMATS: Record<FormatName, WireFormat> = { chat, responses, anthropic, mistral, ollama };
