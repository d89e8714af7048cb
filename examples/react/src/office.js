export const rooms = [
  {name: 'Atrium', seats: 40},
  {name: 'Attic', seats: 4},
  {name: 'Boathouse', seats: 12},
  {name: 'Library', seats: 8},
];

export const days = ['Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday'];

const refuse = (code, message) => ({ok: false, error: {code, message}});
const unknown = () => refuse('unknown_booking', 'There is no such booking.');

/** One tenant's bookings, and the rules that they follow. */
export class Office {
  bookings = [{id: 1, title: 'Budget review', room: 'Library', day: 'Monday', people: 6, catering: false, note: ''}];
  #lastId = 1;

  book({title, room, day, people, catering = false}) {
    const seats = rooms.find(({name}) => name === room)?.seats;
    if (typeof title !== 'string' || !title.trim() || !seats || !days.includes(day) || !Number.isInteger(people) || people < 1) {
      return refuse('invalid_input', 'A booking needs a title, a room, a weekday and a number of people.');
    }
    if (typeof catering !== 'boolean') return refuse('invalid_input', 'Catering is true or false.');
    if (people > seats) return refuse('too_small', `${room} seats only ${seats}.`);
    if (this.bookings.some((other) => other.room === room && other.day === day)) {
      return refuse('taken', `${room} is taken on ${day}.`);
    }
    const booking = {id: ++this.#lastId, title, room, day, people, catering, note: ''};
    this.bookings.push(booking);
    return {ok: true, booking};
  }

  annotate(id, {note}) {
    const booking = this.bookings.find((other) => other.id === id);
    return booking ? {ok: true, booking: Object.assign(booking, {note: String(note)})} : unknown();
  }

  cancel(id) {
    const index = this.bookings.findIndex((other) => other.id === id);
    return index < 0 ? unknown() : {ok: true, booking: this.bookings.splice(index, 1)[0]};
  }
}
