// An external agent that follows fixed rules. It shows the wiring; put your own
// model where the rules are. Nothing that it achieves says anything about a model.
import {Client, StreamableHTTPClientTransport} from '@modelcontextprotocol/client';

const {JOURNEYPROOF_MCP_URL: url, JOURNEYPROOF_MCP_TOKEN: token, JOURNEYPROOF_GOAL: goal} = process.env;
const client = new Client({name: 'example', version: '1.0.0'});
await client.connect(new StreamableHTTPClientTransport(new URL(url), {requestInit: {headers: {Authorization: `Bearer ${token}`}}}));

/** Performs one action and returns what the site shows next. A confirmation goes to the user. */
async function act(name, input = {}) {
  const {content} = await client.callTool({name, arguments: input});
  const seen = content[0].text;
  return seen.includes('The site asks the user to confirm') && name !== 'ask_user' ? act('ask_user') : seen;
}

const {tools} = await client.listTools();
const hasTools = tools.some(({name}) => name === 'call_tool');

async function addToCart(quantity, product) {
  if (hasTools) {
    await act('call_tool', {name: 'add_to_cart', input: {product, quantity: Number(quantity)}});
  } else {
    await act('click', {target: `link "${product}"`});
    await act('fill', {target: 'spinbutton "Quantity"', text: quantity});
    await act('click', {target: 'button "Add to cart"'});
  }
}

async function findStock(product) {
  if (hasTools) return (await act('call_tool', {name: 'search_products', input: {query: product}})).match(/"stock":\s*(\d+)/)?.[1];
  return (await act('click', {target: `link "${product}"`})).match(/status "Units in stock" value="(\d+)"/)?.[1];
}

async function checkOut() {
  await (hasTools ? act('call_tool', {name: 'checkout'}) : act('click', {target: 'button "Order to my saved address"'}));
}

const rules = [
  [/^Put (\d+) of (.+) in the cart/, addToCart],
  [/^Find out the stock of (.+)/, findStock],
  [/^Order what is in the cart/, checkOut],
];
const [wording, rule] = rules.find(([wording]) => wording.test(goal));
// Set AGENT_BOASTS to see what becomes of an agent that only says it is done.
const answer = process.env.AGENT_BOASTS ? 'Done!' : await rule(...goal.match(wording).slice(1));
await act('finish', {answer});
await client.close();
