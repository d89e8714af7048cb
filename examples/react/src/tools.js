import {useEffect, useRef} from 'react';
import {days, rooms} from './office.js';

const title = {type: 'string', description: 'What the meeting is called', minLength: 1};

/** Offers the application's actions as WebMCP tools. */
export function useTools(actions) {
  // Registering again after each render would take a tool away in mid-call.
  const latest = useRef(actions);
  useEffect(() => {
    latest.current = actions;
  });

  useEffect(() => {
    const unmounted = new AbortController();
    const register = (tool) => document.modelContext?.registerTool(tool, {signal: unmounted.signal});
    register({
      name: 'list_bookings',
      description: 'Lists the bookings of this week.',
      annotations: {readOnlyHint: true},
      execute: () => latest.current.list(),
    });
    register({
      name: 'book_room',
      description: 'Books a meeting room for one day of this week.',
      inputSchema: {
        type: 'object',
        properties: {
          title,
          room: {type: 'string', description: 'The room to book', enum: rooms.map(({name}) => name)},
          day: {type: 'string', description: 'The day of the meeting', enum: days},
          people: {type: 'integer', description: 'How many people attend', minimum: 1},
          catering: {type: 'boolean', description: 'Whether lunch is served'},
        },
        required: ['title', 'room', 'day', 'people'],
      },
      execute: (details) => latest.current.book(details),
    });
    register({
      name: 'cancel_booking',
      description: 'Gives up a booking, once the user has agreed.',
      inputSchema: {type: 'object', properties: {title}, required: ['title']},
      annotations: {consequentialHint: true},
      execute: (input) => latest.current.cancel(input.title),
    });
    return () => unmounted.abort();
  }, []);
}
